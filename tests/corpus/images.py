#!/usr/bin/env python3
"""Checks every image in a corpus against an independent decoder, and FLIP against flip.py.

Needs numpy, Pillow and PyPNG (python3-png), and libjpeg-turbo's djpeg and cjpeg.
"""
import argparse
import io
import itertools
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import png
from PIL import Image

from flip import flip

SAMPLINGS = ("1x1", "2x1", "1x2", "2x2", "4x1", "1x4", "4x2", "3x1", "2x2,2x1,1x2", "1x1,2x2,1x1")
CODINGS: tuple[list[str], ...] = (
    [], ["-progressive"], ["-restart", "3B"], ["-progressive", "-restart", "1"], ["-rgb"],
    ["-quality", "100", "-optimize"], ["-quality", "5"])


def decode_with_pypng(path: Path) -> np.ndarray:
    """16-bit RGBA. Pillow drops the low byte of 16-bit colour, and misreads some transparent greys."""
    width, height, rows, info = png.Reader(bytes=path.read_bytes()).read()
    samples = np.array([list(row) for row in rows]).reshape(height, width, -1)
    if not info["greyscale"] and info["planes"] == 1:
        return np.array([(*color, 255)[:4] for color in info["palette"]])[samples[..., 0]] * 257
    white = 2 ** info["bitdepth"] - 1
    opaque = (samples != np.array(info.get("transparent", -1))).any(axis=-1)
    alpha = samples[..., -1] if info["alpha"] else opaque * white
    return np.dstack([samples[..., [0, 0, 0] if info["greyscale"] else [0, 1, 2]], alpha]) * (65535 // white)


class Checker:
    def __init__(self, ombra: str, folder: Path) -> None:
        self.ombra, self.folder = ombra, folder
        self.reference = folder / "reference.png"
        self.passed: Counter[str] = Counter()
        self.failures = 0

    def compare(self, a: Path, b: Path, *options: str) -> subprocess.CompletedProcess[str]:
        command = [self.ombra, "compare", str(a), str(b), "--json", *options]
        return subprocess.run(command, capture_output=True, text=True)

    def note(self, kind: str, name: object, ok: bool, run: subprocess.CompletedProcess[str]) -> None:
        self.passed[kind] += ok
        self.failures += not ok
        if not ok:
            print(f"FAIL {kind}: {name}\n{run.stdout}{run.stderr}")

    def check_equal(self, kind: str, path: Path, reference: Path, name: object = None) -> None:
        run = self.compare(path, reference)
        self.note(kind, name or path, run.returncode == 0, run)

    def check_suite_png(self, path: Path) -> None:
        if path.name.startswith("x"):
            run = self.compare(path, path)
            refused = run.returncode == 2 and path.name in run.stderr
            self.note("corrupt PngSuite files refused", path, refused, run)
            return
        pixels = decode_with_pypng(path)
        png.from_array(pixels.reshape(len(pixels), -1).tolist(), "RGBA;16").save(str(self.reference))
        self.check_equal("PngSuite files equal to PyPNG's", path, self.reference)

    def check_png(self, path: Path) -> None:
        if path.read_bytes()[24] == 16:
            self.check_suite_png(path)
            return
        Image.open(path).convert("RGBA").save(self.reference, compress_level=0)
        self.check_equal("other PNG files equal to Pillow's", path, self.reference)

    def check_jpeg(self, path: Path, name: object = None) -> None:
        decoded = subprocess.run(["djpeg", path], capture_output=True, check=True).stdout
        Image.open(io.BytesIO(decoded)).save(self.reference, compress_level=0)
        self.check_equal("JPEG files equal to libjpeg-turbo's", path, self.reference, name)

    def check_jpeg_variants(self, photo: Image.Image) -> None:
        source, path = self.folder / "source.ppm", self.folder / "variant.jpg"
        for size, sampling, coding in itertools.product(((131, 77), (3, 2)), SAMPLINGS, CODINGS):
            photo.resize(size).save(source)
            subprocess.run(["cjpeg", *coding, "-sample", sampling, "-outfile", path, source],
                           check=True, capture_output=True)
            self.check_jpeg(path, (size, sampling, coding))
        photo.convert("CMYK").save(path)
        self.check_jpeg(path, "CMYK")

    def check_flip(self, photo: Image.Image) -> None:
        """Also has Pillow read a PNG that ombra wrote: the heat map."""
        pixels = np.array(photo.resize((201, 150)))
        original, other, heat_map = (self.folder / f"{name}.png" for name in ("original", "other", "heat"))
        Image.fromarray(pixels).save(original)
        changes = {"shifted": np.roll(pixels, 1, axis=0), "banded": pixels & 0xf0, "BGR": pixels[..., ::-1]}
        for name, changed in changes.items():
            Image.fromarray(changed).save(other)
            run = self.compare(original, other, "--flip", "0", "--diff", str(heat_map))
            error = abs(json.loads(run.stdout)["flip_mean"] - flip(pixels, changed).mean())
            self.note("FLIP means within 0.00001", name, error < 1e-5, run)
            self.check_png(heat_map)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ombra", help="the program")
    parser.add_argument("corpus", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        checker = Checker(arguments.ombra, Path(folder))
        for path in sorted(arguments.corpus.rglob("*")):
            if path.suffix.lower() == ".png":
                (checker.check_suite_png if path.parent.name == "png" else checker.check_png)(path)
            elif path.suffix.lower() in (".jpg", ".jpeg"):
                checker.check_jpeg(path)
            elif path.suffix.lower() in (".hdr", ".pfm"):
                checker.check_equal("HDR and PFM files read", path, path)
        photo = Image.open(arguments.corpus / "jpeg/tower.jpg")
        checker.check_jpeg_variants(photo)
        checker.check_flip(photo)
    for kind, count in checker.passed.items():
        print(f"{count:4} {kind}")
    print(f"{checker.failures:4} failed")
    return 1 if checker.failures else 0


if __name__ == "__main__":
    sys.exit(main())
