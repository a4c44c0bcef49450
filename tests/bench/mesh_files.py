"""Write triangles in each model format."""
from pathlib import Path
from typing import BinaryIO

import numpy as np

from glb import Glb

ROWS_A_WRITE = 100_000
PLY_HEADER = (b"ply\nformat %s 1.0\nelement vertex %d\nproperty float x\nproperty float y\nproperty float z\n"
              b"element face %d\nproperty list uchar int vertex_indices\nend_header\n")


def bumpy_ball(triangles: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions and faces of a closed surface."""
    rings = round((triangles / 4) ** 0.5)
    segments = 2 * rings
    grids = np.meshgrid(np.arange(segments) * np.pi / rings, np.linspace(0, np.pi, rings + 1))
    u, v = (grid.ravel() for grid in grids)
    direction = np.stack([np.sin(v) * np.cos(u), np.sin(v) * np.sin(u), -np.cos(v)], 1)
    points = direction * (1 + 0.1 * np.sin(9 * direction).prod(1, keepdims=True))
    a = np.arange(rings * segments, dtype="<i4")
    b = a - a % segments + (a + 1) % segments
    return points.astype("<f4"), np.stack([a, b, b + segments, a, b + segments, a + segments], 1).reshape(-1, 3)


def write_rows(file: BinaryIO, row_format: bytes, rows: np.ndarray) -> None:
    for start in range(0, len(rows), ROWS_A_WRITE):
        some = rows[start:start + ROWS_A_WRITE]
        file.write(row_format * len(some) % tuple(some.ravel().tolist()))


def write_stl(file: BinaryIO, points: np.ndarray, faces: np.ndarray) -> None:
    facets = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])
    facets["corners"] = points[faces]
    file.write(bytes(80) + len(faces).to_bytes(4, "little"))
    file.write(facets.data)


def write_ply(file: BinaryIO, points: np.ndarray, faces: np.ndarray) -> None:
    rows = np.zeros(len(faces), [("count", "u1"), ("indices", "<i4", 3)])
    rows["count"], rows["indices"] = 3, faces
    file.write(PLY_HEADER % (b"binary_little_endian", len(points), len(faces)))
    file.write(points.data)
    file.write(rows.data)


def write_obj(file: BinaryIO, points: np.ndarray, faces: np.ndarray) -> None:
    write_rows(file, b"v %.6f %.6f %.6f\n", points)
    write_rows(file, b"f %d %d %d\n", faces + 1)


def write_text_stl(file: BinaryIO, points: np.ndarray, faces: np.ndarray) -> None:
    facet = b"facet normal 0 0 0\n outer loop\n" + b"  vertex %e %e %e\n" * 3 + b" endloop\nendfacet\n"
    file.write(b"solid ball\n")
    write_rows(file, facet, points[faces])
    file.write(b"endsolid ball\n")


def write_text_ply(file: BinaryIO, points: np.ndarray, faces: np.ndarray) -> None:
    file.write(PLY_HEADER % (b"ascii", len(points), len(faces)))
    write_rows(file, b"%.6f %.6f %.6f\n", points)
    write_rows(file, b"3 %d %d %d\n", faces)


def write_glb(file: BinaryIO, points: np.ndarray, faces: np.ndarray) -> None:
    glb = Glb()
    primitive = {"attributes": {"POSITION": glb.accessor(points)}, "indices": glb.accessor(faces.ravel())}
    glb.place(glb.add("meshes", {"primitives": [primitive]}), [0, 0, 0])
    file.write(glb.encode())


WRITERS = {"glb": write_glb, "obj": write_obj, "ply": write_ply, "stl": write_stl,
           "text.ply": write_text_ply, "text.stl": write_text_stl}


def write_model(path: Path, points: np.ndarray, faces: np.ndarray) -> Path:
    """What follows the first dot of the name picks the writer."""
    with path.open("wb") as file:
        WRITERS[path.name.split(".", 1)[1]](file, points, faces)
    return path
