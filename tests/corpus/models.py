#!/usr/bin/env python3
"""Renders every model in a corpus. Each must give a picture with no message, but for those listed here."""
import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

EXTENSIONS = (".gltf", ".glb", ".obj", ".stl", ".ply")
REFUSED = {"IridescenceSuzanne.glb": "requires the extension KHR_materials_iridescence"}
WARNED = {"AnisotropyStrengthTest.glb": "the extension KHR_materials_anisotropy is ignored",
          "wallhole.obj": 'cannot find "00.mtl"'}


def find_fault(ombra: str, model: Path, output: Path) -> str | None:
    output.unlink(missing_ok=True)
    run = subprocess.run([ombra, "render", str(model), "--size", "128x128", "--transparent", "-o", str(output)],
                         capture_output=True, text=True)
    refused, message = model.name in REFUSED, (REFUSED | WARNED).get(model.name)
    if run.returncode != (2 if refused else 0) or output.exists() == refused:
        return f"status {run.returncode}: {run.stderr}"
    if len(run.stderr.splitlines()) != (1 if message else 0) or (message and message not in run.stderr):
        return f"it should say {message or 'nothing'}, and says: {run.stderr}"
    if refused:
        return None
    alpha = np.asarray(Image.open(output))[..., 3]
    if not alpha.any():
        return "the picture is empty"
    return "it touches the edge of the picture" if alpha[[0, -1]].any() or alpha[:, [0, -1]].any() else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ombra", help="the program")
    parser.add_argument("corpus", type=Path)
    arguments = parser.parse_args()
    models = sorted(path for path in arguments.corpus.rglob("*") if path.suffix.lower() in EXTENSIONS)
    with tempfile.TemporaryDirectory() as folder:
        faults = [f"{model}: {fault}" for model in models
                  if (fault := find_fault(arguments.ombra, model, Path(folder, "out.png")))]
    print(*faults, f"{len(models) - len(faults)} of {len(models)} models as expected", sep="\n")
    return 1 if faults or not models else 0


if __name__ == "__main__":
    sys.exit(main())
