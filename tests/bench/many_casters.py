#!/usr/bin/env python3
"""What per-object shadows cost beside cascades: a crowd of movable casters under one sun.

Usage: many_casters.py OMBRA [--count N] [--size WxH] [--rounds N] [--keep SCENE.json]
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CASES = {
    "cascades": [],
    "stationary": ["lights.sun.mobility=stationary"],
    "modulated": ["lights.sun.shadow_mode=modulate"],
    "no shadows": ["lights.sun.cast_shadows=false"],
}
PER_OBJECT = ("stationary", "modulated")
FRAMES = 8


def crowd(count: int) -> dict[str, Any]:
    """Figures on a grid that fills the picture, with texels enough for the farthest not to fade."""
    columns = math.ceil(math.sqrt(count * 1.25))
    rows = math.ceil(count / columns)
    objects: dict[str, Any] = {"floor": {"shape": "plane", "size": [8 * columns, 8 * columns]}}
    for n in range(count):
        x, z = n % columns - (columns - 1) / 2, n // columns - (rows - 1) / 2
        objects[f"figure{n}"] = {
            "shape": "capsule",
            "size": [0.6, 2, 0.6],
            "segments": 24,
            "position": [1.5 * x, 1, 1.5 * z],
            "rotation": {"keys": [[0, [0, 37 * n, 8]], [1, [0, 37 * n + 90, 8]]]},
        }
    return {
        "camera": {"position": [0, 0.85 * columns, 1.05 * columns], "target": [0, 0, 0.14 * columns]},
        "sky": {"color": [0.3, 0.35, 0.45], "ambient_occlusion": False},
        "objects": objects,
        "lights": {
            "sun": {
                "type": "directional",
                "direction": [-1, -1.5, -0.4],
                "intensity": 3,
                "mod_shadow_color": [0.25, 0.27, 0.35],
            }
        },
    }


def run(ombra: str, command: str, scene: Path, size: str, settings: list[str], *options: str) -> str:
    words = [ombra, command, str(scene), "--size", size, *options, *(f"--set={s}" for s in settings)]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def shadows_of(ombra: str, scene: Path, size: str, settings: list[str]) -> list[dict[str, Any]]:
    report = scene.with_name("report.json")
    run(ombra, "render", scene, size, settings, "-o", str(scene.with_suffix(".png")), "--report", str(report))
    frame = json.loads(report.read_text())["frames"][0]
    return [shadow for shadow in frame["shadows"] if shadow["caster"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ombra")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="write the scene here too")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder) / "crowd.json"
        for path in filter(None, (scene, args.keep)):
            path.write_text(json.dumps(crowd(args.count)))
        cases = dict(CASES)
        first = shadows_of(args.ombra, scene, args.size, CASES["stationary"])
        texels = 1.27324 * max(1.0, 65 / min(shadow["requested_resolution"] for shadow in first))
        for name in PER_OBJECT:
            cases[name] = CASES[name] + [f"shadows.texels_per_pixel={texels}"]
            full = [s for s in shadows_of(args.ombra, scene, args.size, cases[name]) if s["alpha"] == 1]
            if len(full) != args.count:
                sys.exit(f"{name}: only {len(full)} of {args.count} shadows have alpha 1")
        best = dict.fromkeys(cases, math.inf)
        for _ in range(args.rounds):
            for name, settings in cases.items():
                out = run(args.ombra, "bench", scene, args.size, settings, "--json", f"--frames=1..{FRAMES}")
                best[name] = min(best[name], json.loads(out)["median_ms"])
    print(f"{args.count} casters at {args.size}, each with alpha 1 (texels_per_pixel {texels:.2f})")
    for name, ms in best.items():
        print(f"{name:12}{ms:8.1f} ms{ms / best['cascades']:7.2f}x")


if __name__ == "__main__":
    main()
