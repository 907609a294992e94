"""Formulas and filters: text that may name columns and a few transforms, and runs no other code."""
