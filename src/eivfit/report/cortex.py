"""The cortex laid out on the page. nilearn's plots of it take ten seconds for each map."""

from typing import Any

import numpy as np

from eivfit.arrays import Array

VIEWS = {  # of the left hemisphere: the directions to the right, up the page, and to the eye
    "lateral": [[0, -1, 0], [0, 0, 1], [-1, 0, 0]],
    "medial": [[0, 1, 0], [0, 0, 1], [1, 0, 0]],
    "below": [[-1, 0, 0], [0, 1, 0], [0, 0, -1]],
}
CENTRES = {"L": [0, 1.05, 1.8], "R": [2.65, 3.7, 4.45]}  # of the views, in a hemisphere's lengths
TICKS = {
    centre: f"{word}\n{name}"
    for side, word in [("L", "left"), ("R", "right")]
    for centre, name in zip(CENTRES[side], VIEWS, strict=True)
}


def laid_out(mesh: Any) -> tuple[Array, ...]:
    """The triangles that face the eye, farthest first: their outlines, vertices and light."""
    low, extent = mesh.points.min(axis=0), np.ptp(mesh.points, axis=0)
    corners = ((mesh.points - low - extent / 2) / extent.max())[mesh.triangles].astype(float)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals *= np.sign(np.sum(normals * corners[:, 0]))  # outward
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
    views, mirror = [], np.array([1 if mesh.side == "L" else -1, 1, 1])
    for centre, directions in zip(CENTRES[mesh.side], VIEWS.values(), strict=True):
        turn = np.transpose(directions) * np.outer(mirror, mirror)
        turned, facing = corners @ turn + [centre, 0, 0], normals @ turn[:, 2:]
        order = np.argsort(turned[..., 2].sum(axis=1))
        order = order[facing[order, 0] >= 0]
        views.append((turned[order, :, :2], mesh.triangles[order], 0.7 + 0.3 * facing[order]))
    return tuple(map(np.concatenate, zip(*views, strict=True)))
