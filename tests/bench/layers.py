#!/usr/bin/env python3
"""Times blended layers, their shadows and the material extensions on surfaces that fill the picture.

Usage: layers.py OMBRA [WIDTHxHEIGHT [WORD]]    WORD chooses cases by name
"""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Scene = dict[str, Any]


def sheets(count: int, material: Scene, shadows: bool = False) -> Scene:
    objects: Scene = {"floor": {"shape": "plane", "size": [8, 8]}}
    for i in range(count):
        objects[f"sheet{i}"] = {"shape": "plane", "size": [5, 3], "material": "m",
                                "position": [0, 0.1 + i * 37 % count / count, 0]}
        if i:
            objects[f"sheet{i}"]["shadow_parent"] = "sheet0"
    return {"camera": {"position": [0, 3, 0], "target": [0, 0, 0], "up": [0, 0, -1]},
            "sky": {"color": [0.3, 0.3, 0.3], "ambient_occlusion": False},
            "lights": {"sun": {"type": "directional", "direction": [1, -3, 1], "cast_shadows": shadows}},
            "materials": {"m": material}, "objects": objects}


CASES = {
    "opaque": sheets(1, {}),
    "clearcoat": sheets(1, {"clearcoat": 1}),
    "sheen": sheets(1, {"sheen_color": [1, 1, 1], "sheen_roughness": 0.5}),
    "catcher": sheets(1, {"shadow_catcher": True}),
    "smooth glass": sheets(1, {"transmission": 1, "roughness": 0}),
    "rough glass": sheets(1, {"transmission": 1, "thickness": 0.1}),
    **{f"{n} layers": sheets(n, {"opacity": 0.1}) for n in (1, 10, 50)},
    **{f"{n} shadowed": sheets(n, {"opacity": 0.1}, True) for n in (1, 10, 50)},
}


def measure(command: list[str]) -> tuple[float, float]:
    """A frame's milliseconds, and the process's peak megabytes."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return report["median_ms"], usage.ru_maxrss / 1024


def main() -> None:
    ombra, size, word = (sys.argv[1:] + ["1920x1080", ""][len(sys.argv) - 2:])[:3]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scene.json"
        for name, scene in CASES.items():
            if word in name:
                path.write_text(json.dumps(scene))
                ms, megabytes = measure([ombra, "bench", str(path), "--size", size, "--frames", "0..2", "--json"])
                print(f"{name:14} {ms:8.1f} ms {megabytes:6.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main()
