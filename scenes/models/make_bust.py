#!/usr/bin/env python3
"""Sculpts a bust from blended signed-distance shapes, and writes it as a PLY in tenths of a millimetre.

Usage: make_bust.py bust.ply. Needs NumPy. Lengths below are in centimetres from between the eyes' centres,
with y up and the face towards +z.
"""
import sys

import numpy as np

Array = np.ndarray
Triple = tuple[float, float, float]


def length(v: Array) -> Array:
    return np.sqrt((v * v).sum(axis=-1))


def ellipsoid(p: Array, centre: Triple, radii: Triple) -> Array:
    scaled = (p - centre) / radii
    size = length(scaled) + 1e-9
    return size * (size - 1) / (length(scaled / radii) + 1e-9)


def limb(p: Array, start: Triple, end: Triple, start_radius: float, end_radius: float) -> Array:
    axis = np.subtract(end, start)
    t = np.clip((p - start) @ axis / (axis @ axis), 0, 1)
    return length(p - start - t[..., None] * axis) - (start_radius + t * (end_radius - start_radius))


def join(a: Array, b: Array, fillet: float) -> Array:
    return np.minimum(a, b) - np.maximum(fillet - np.abs(a - b), 0) ** 2 / (4 * fillet)


def carve(a: Array, b: Array, fillet: float) -> Array:
    return -join(-a, b, fillet)


def moved(p: Array, dx: Array | float = 0, dy: Array | float = 0, dz: Array | float = 0) -> Array:
    return np.stack([p[..., 0] - dx, p[..., 1] - dy, p[..., 2] - dz], axis=-1)


def skull(p: Array) -> Array:
    d = ellipsoid(p, (0, 3, -0.9), (7.2, 8.2, 9.3))
    d = join(d, ellipsoid(p, (0, 4.2, 3.4), (5.4, 4.8, 4.9)), 1.5)  # forehead
    d = join(d, ellipsoid(p, (0, -3, 2), (5.8, 7.2, 6)), 1.5)
    d = join(d, limb(p, (4.3, -6.2, 0.4), (1, -9.6, 6), 1.3, 1.2), 2.2)  # jaw
    d = join(d, ellipsoid(p, (0, -9.7, 7), (1.9, 1.5, 1.6)), 1.2)  # chin
    d = join(d, ellipsoid(p, (3.5, -2.7, 4.7), (1.9, 2, 2.3)), 2)  # cheekbone
    return join(d, limb(p, (1.2, 1.6, 7.7), (4.4, 1.7, 6.2), 0.75, 0.6), 1.5)  # brow


def with_eyes(d: Array, p: Array) -> Array:
    d = carve(d, ellipsoid(p, (3, 0.1, 8.3), (2, 1.1, 1.6)), 1.3)
    from_centre = length(p - (3.05, -0.1, 5.75))
    d = join(d, from_centre - 1.8, 0.5)
    across = p[..., 0] - 3.1
    between_lids = np.abs(p[..., 1] + 0.12 - 0.05 * across) - 0.46 * (1 - (across / 1.4) ** 2)
    return carve(d, np.maximum(np.maximum(between_lids, 1.6 - from_centre), 6 - p[..., 2]), 0.35)


def with_nose(d: Array, p: Array) -> Array:
    d = join(d, limb(p, (0, 0.5, 7.8), (0, -3.4, 9.8), 0.5, 0.8), 1)
    d = join(d, ellipsoid(p, (0.9, -3.75, 8.5), (0.7, 0.65, 1)), 0.8)
    return carve(d, ellipsoid(p, (0.75, -4.5, 9.1), (0.33, 0.35, 0.5)), 0.25)


def with_mouth(d: Array, p: Array) -> Array:
    d = join(d, ellipsoid(p, (0, -6.3, 5.9), (2.9, 2.6, 2.6)), 1.2)
    x = np.minimum(p[..., 0], 4)
    bent = moved(p, dy=0.025 * x * x, dz=-0.17 * x * x)
    upper = ellipsoid(moved(bent, dy=-0.12 * np.exp(-6 * x * x)), (0, -6.1, 8.35), (2.4, 0.5, 0.8))
    lower = ellipsoid(bent, (0, -7, 8.2), (2, 0.55, 0.8))
    d = join(d, np.minimum(upper, lower), 0.35)
    return carve(d, ellipsoid(bent, (0, -6.55, 8.9), (2.5, 0.08, 0.6)), 0.2)


def with_ears(d: Array, p: Array) -> Array:
    q = moved(p, dx=-0.4 * p[..., 2] + 0.1 * p[..., 1], dz=-0.2 * p[..., 1])
    ear = join(ellipsoid(q, (7, -0.3, -0.7), (0.85, 2.2, 1.7)), ellipsoid(q, (7.1, -2.7, -0.5), (0.65, 1.1, 0.9)), 0.6)
    ear = carve(ear, ellipsoid(q, (7.95, -0.5, -0.55), (0.6, 1.4, 0.9)), 0.7)
    return join(d, ear, 0.7)


def torso(p: Array) -> Array:
    d = limb(p, (0, -5, -1.4), (0, -16, -2.6), 4.7, 5)
    d = join(d, limb(p, (4, -5, -1.6), (1.2, -17.5, 2), 1.1, 0.8), 1.4)  # the muscle from ear to breastbone
    d = join(d, limb(p, (2, -15, -4), (14, -20.5, -3.4), 2.6, 2.8), 3)
    d = join(d, ellipsoid(p, (0, -27, -2), (16, 11, 9.4)), 3)
    d = join(d, ellipsoid(p, (15, -23, -2.8), (4.6, 5, 4.8)), 2.5)
    d = join(d, limb(p, (2.2, -18.7, 2.7), (12.5, -19, -0.6), 0.7, 0.7), 1.6)  # collarbone
    return carve(d, (p[..., 1] + 31 - 0.024 * p[..., 0] ** 2) * 0.8, 2.5)


def bust(points: Array) -> Array:
    p = moved(points, dx=points[..., 0] - np.sqrt(points[..., 0] ** 2 + 0.01))  # mirrored, without a crease
    head = with_ears(with_mouth(with_nose(with_eyes(skull(p), p), p), p), p)
    return join(head, torso(p), 1.2)


def gradient(points: Array, step: float) -> Array:
    g = np.stack([bust(points + e) - bust(points - e) for e in np.eye(3) * step], axis=-1)
    return g / length(g)[..., None]


def graded_axis(low: float, high: float, fine_low: float, fine_high: float) -> Array:
    """Grid lines that are close together over the face."""
    lines = [low]
    while lines[-1] < high:
        outside = max(fine_low - lines[-1], lines[-1] - fine_high, 0)
        lines.append(lines[-1] + min(0.2 + 0.09 * outside, 1))
    return np.array(lines)


def surface_nets(axes: list[Array]) -> tuple[Array, Array]:
    """Gibson 1998: a vertex in each cell that the surface crosses, and a quad around each edge that it crosses."""
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    field = np.stack([bust(plane) for plane in grid])
    cells, crossings = [], []
    for axis in range(3):
        along, u, v = np.roll(np.eye(3, dtype=int), -axis, axis=0)
        starts = np.argwhere(np.diff(field < 0, axis=axis))
        a, b = tuple(starts.T), tuple((starts + along).T)
        crossings.append(grid[a] + (grid[b] - grid[a]) * (field[a] / (field[a] - field[b]))[:, None])
        around = np.stack([np.ravel_multi_index(tuple((starts - back).T), field.shape)
                           for back in (u + v, v, 0, u)], axis=-1)
        cells.append(np.where((field[a] < 0)[:, None], around, around[:, ::-1]))
    used, corners = np.unique(np.concatenate(cells).ravel(), return_inverse=True)
    vertices = np.zeros((len(used), 3))
    np.add.at(vertices, corners, np.repeat(np.concatenate(crossings), 4, axis=0))
    vertices /= np.bincount(corners)[:, None]
    return vertices - gradient(vertices, 0.02) * np.clip(bust(vertices), -0.1, 0.1)[:, None], corners.reshape(-1, 4)


def write_ply(path: str, vertices: Array, normals: Array, quads: Array) -> None:
    header = ["ply", "format binary_little_endian 1.0", "comment made by make_bust.py",
              f"element vertex {len(vertices)}", *(f"property short {c}" for c in "xyz"),
              *(f"property char n{c}" for c in "xyz"), f"element face {len(quads)}",
              "property list uchar ushort vertex_indices", "end_header", ""]
    points = np.zeros(len(vertices), [("position", "<i2", 3), ("normal", "i1", 3)])
    points["position"], points["normal"] = np.round(vertices * 100), np.round(normals * 127)
    faces = np.zeros(len(quads), [("count", "u1"), ("corners", "<u2", 4)])
    faces["count"], faces["corners"] = 4, quads
    with open(path, "wb") as file:
        file.write("\n".join(header).encode() + points.tobytes() + faces.tobytes())


def main() -> None:
    axes = [graded_axis(-22, 22, -3.5, 3.5), graded_axis(-33, 13, -7, 0.5), graded_axis(-13, 12, 7, 8.5)]
    vertices, quads = surface_nets(axes)
    write_ply(sys.argv[1], vertices, gradient(vertices, 0.08), quads)


if __name__ == "__main__":
    main()
