#!/usr/bin/python3
"""Render a bumpy ball of 1 M and of 10 M triangles as STL, PLY and OBJ.

Prints the time from start to PNG and the peak memory. Exits with 1 unless the
larger model takes under 120 bytes a triangle and at most 11 times the time.
"""
import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import BinaryIO

import numpy as np

MOST_BYTES = 120
MOST_SLOWDOWN = 11
ROWS_A_WRITE = 100_000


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
    file.write(f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
               "property float x\nproperty float y\nproperty float z\n"
               f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n".encode())
    file.write(points.data)
    file.write(rows.data)


def write_obj(file: BinaryIO, points: np.ndarray, faces: np.ndarray) -> None:
    write_rows(file, b"v %.6f %.6f %.6f\n", points)
    write_rows(file, b"f %d %d %d\n", faces + 1)


WRITERS = {"stl": write_stl, "ply": write_ply, "obj": write_obj}


def write_model(path: Path, triangles: int) -> int:
    points, faces = bumpy_ball(triangles)
    with path.open("wb") as file:
        WRITERS[path.suffix[1:]](file, points, faces)
    return len(faces)


def render(ombra: str, model: Path) -> tuple[float, int]:
    """Seconds and peak resident bytes."""
    start = time.perf_counter()
    process = subprocess.Popen([ombra, "render", str(model), "-o", str(model.with_suffix(".png"))])
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{model.name}: the render failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def measure(ombra: str, model: Path, triangles: int, runs: int) -> tuple[float, float]:
    """The best time and the most bytes a triangle."""
    # A child's peak memory starts at its parent's, so the arrays live in a process of their own.
    with ProcessPoolExecutor(1) as writer:
        triangles = writer.submit(write_model, model, triangles).result()
    seconds, peaks = zip(*(render(ombra, model) for _ in range(runs)))
    model.unlink()
    return min(seconds), max(peaks) / triangles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ombra", help="the program")
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    print("| Format | 1 M | 10 M | Ratio | Bytes a triangle at 10 M |\n| --- | --- | --- | --- | --- |")
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        for extension in args.formats:
            model = Path(folder) / f"ball.{extension}"
            small, _ = measure(args.ombra, model, 1_000_000, args.runs)
            large, size = measure(args.ombra, model, 10_000_000, args.runs)
            print(f"| {extension.upper()} | {small:.2f} s | {large:.2f} s | {large / small:.1f} | {size:.0f} |")
            passed &= size < MOST_BYTES and large <= MOST_SLOWDOWN * small
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
