"""Unshrunk effects, their intervals and tests, on arrays. `regression.py` is the way in."""
