"""Anderson's acceleration of a slowly converging map, such as an EM step."""

from collections.abc import Callable

import numpy as np

from eivfit.arrays import Array
from eivfit.validation import warn_if_short

MEMORY = 5  # changes from one step to the next
LARGE = 2**18  # entries, past which the changes are kept in single precision
MAX_STEPS = 500


def fixed_point[Result](
    step: Callable[[Array], tuple[Array, Result]], state: Array, tol: float
) -> Result:
    """What `step` gives beside the next state, once no entry of the state moves by `tol`."""
    kind = np.float32 if len(state) > LARGE else np.float64
    image_changes, move_changes = np.empty((2, MEMORY, len(state)), kind)
    count, last = 0, None
    for _ in range(MAX_STEPS):
        image, result = step(state)
        move = image - state
        if (largest := np.abs(move).max()) <= tol:
            break
        # Growing moves mean that the state is leaving a fixed point, which mixing would undo.
        if last is None or move @ move > last[1] @ last[1]:
            count, state = 0, image
        else:
            np.subtract(image, last[0], out=image_changes[count % MEMORY])
            np.subtract(move, last[1], out=move_changes[count % MEMORY])
            count += 1
            changes = move_changes[:count]
            system = (changes @ changes.T).astype(float), changes @ move.astype(kind, copy=False)
            mix = np.linalg.lstsq(*system, rcond=1e-10)[0]
            state = image - mix.astype(kind) @ image_changes[:count]
        last = image, move
    warn_if_short(largest, tol, "EM", "Columns that are seldom seen slow it down.")
    return result
