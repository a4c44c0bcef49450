#!/usr/bin/env python3
"""Times `ombra compare` beside odiff, whole process, on PNGs that Pillow wrote at 1080p and 4K."""
import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

SIZES = {"1080p": (1920, 1080), "4K": (3840, 2160)}
RUNS = 7


def find_odiff(folder: Path) -> str:
    """Installs odiff, and returns its native program: npm's wrapper would add Node's start-up time."""
    subprocess.run(["npm", "install", "--silent", "--prefix", str(folder), "odiff-bin@4.5.0"], check=True)
    return str(next(folder.glob("node_modules/@odiff/*/odiff")))


def write_images(source: Path, size: tuple[int, int], folder: Path) -> None:
    """A golden, the same with one small defect, and the same darker everywhere."""
    golden = np.array(Image.open(source).convert("RGB").resize(size, Image.Resampling.LANCZOS))
    defect = golden.copy()
    defect[500:564, 900:964] ^= 0x80
    for name, pixels in {"golden": golden, "defect": defect, "darker": golden * 0.92}.items():
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{name}.png")


def fastest_ms(commands: dict[str, list[str]]) -> dict[str, float]:
    """The commands take turns, so that they share whatever else the machine is doing."""
    best = dict.fromkeys(commands, float("inf"))
    for _ in range(RUNS):
        for name, command in commands.items():
            start = time.perf_counter()
            run = subprocess.run(command, capture_output=True, text=True)
            best[name] = min(best[name], (time.perf_counter() - start) * 1e3)
            if run.returncode not in ((0, 22) if name.startswith("odiff") else (0, 1)):
                raise SystemExit(f"{name} failed: {run.stdout}{run.stderr}")
    return best


def report(label: str, ombra: str, odiff: str, pair: list[str], diff: str) -> None:
    ms = fastest_ms({
        "odiff": [odiff, *pair],
        "odiff diff": [odiff, *pair, diff],
        "plain": [ombra, "compare", *pair],
        "diff": [ombra, "compare", *pair, "--diff", diff],
        "flip": [ombra, "compare", *pair, "--flip", "0.1"],
    })
    print(f"{label:13}"
          f" plain {ms['plain']:5.1f} ms, odiff {ms['odiff']:5.1f}: {ms['odiff'] / ms['plain']:.2f}x faster;"
          f" --diff {ms['diff']:5.1f} ms, odiff {ms['odiff diff']:6.1f}:"
          f" {ms['odiff diff'] / ms['diff']:.2f}x;"
          f" --flip {ms['flip']:5.1f} ms: {ms['flip'] / ms['odiff']:.2f} of odiff's plain time", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ombra", help="the program")
    parser.add_argument("image", type=Path, help="a rendered picture, which is scaled to each size")
    parser.add_argument("--odiff", help="odiff's native program (default: install it with npm)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        odiff = arguments.odiff or find_odiff(folder)
        for label, size in SIZES.items():
            write_images(arguments.image, size, folder)
            for other in ("defect", "darker"):
                pair = [str(folder / "golden.png"), str(folder / f"{other}.png")]
                report(f"{label} {other}", arguments.ombra, odiff, pair, str(folder / "diff.png"))


if __name__ == "__main__":
    main()
