#!/usr/bin/env python3
"""Renders every golden's scene and some random ones in many ways, which must all give the same PNG and PFM files.

`make test-portable` makes the builds. Files that differ are left in BUILD/portable.
"""
import argparse
import os
import platform
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable

import numpy as np
from PIL import Image

from random_scenes import write_scenes

ROOT = Path(__file__).resolve().parents[2]
REDUCED = ["--size", "80x45"]
SIZES = {"full": [], "reduced": REDUCED, "tiny": ["--size", "24x14"]}
OTHER_VIEWS = ["depth", "normal", "albedo", "id"]  # of the last scene only
Outcome = tuple[int, list[str]]  # the files compared, and those that differ


@dataclass
class Way:
    name: str
    command: list[str]
    options: list[str]
    size: str = "full"


def list_ways(build: Path, full: bool) -> list[Way]:
    gcc, clang, musl, arm = ([str(build / folder / "ombra")] for folder in (".", "clang-O3", "musl-O0", "aarch64"))
    ways = [Way("aarch64-neon", ["qemu-aarch64", *arm], [], "reduced"),
            Way("musl-O0", musl, [], "reduced")]
    if full:
        ways.append(Way("aarch64-baseline", ["qemu-aarch64", *arm], ["--isa", "baseline"]))
    if platform.machine() == "x86_64":
        ways.append(Way("x86-without-avx", ["qemu-x86_64", "-cpu", "qemu64", *gcc], [], "tiny"))
    for isa in ("baseline", "avx2", "avx512", "neon"):
        if subprocess.run([*gcc, "info", "--isa", isa], capture_output=True).returncode == 0:
            ways += [Way(isa, gcc, ["--isa", isa]), Way(f"clang-O3-{isa}", clang, ["--isa", isa])]
        elif isa != "neon":
            print(f"NOT TESTED: this processor has no {isa}")
    return ways + [Way(f"threads-{count}", gcc, ["--threads", str(count)]) for count in (2, 7)]


def read_pixels(path: Path) -> np.ndarray:
    if path.suffix == ".png":
        return np.asarray(Image.open(path))
    _, size, _, floats = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(floats, np.uint32).reshape(height, width, -1)[::-1]


def files_in(folder: Path) -> list[Path]:
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


class Comparer:
    def __init__(self, build: Path, inputs: list[Path]) -> None:
        self.work = build / "portable"
        self.inputs = inputs
        self.native = Way("native", [str(build / "ombra")], [])

    def render(self, way: Way, name: str, options: list[str], scene: Path | None = None) -> Path:
        """Into SCENE/SHOT-FRAME.VIEW.png and .pfm below the folder that it returns."""
        threads = [] if "--threads" in way.options else ["--threads", "1"]
        inputs = [scene] if scene else self.inputs
        runs = [(inputs, "color", "png"), (inputs, "color", "pfm")]
        runs += [([self.inputs[-1]], view, "pfm") for view in OTHER_VIEWS if self.inputs[-1] in inputs]
        for scenes, view, extension in runs:
            output = self.work / name / f"{{name}}/{{shot}}-{{frame}}.{view}.{extension}"
            command = [*way.command, "render", *map(str, scenes), "--view", view, "-o", str(output), *threads,
                       *way.options, *options]
            run = subprocess.run(command, capture_output=True, text=True)
            if run.returncode != 0:
                sys.exit(f"status {run.returncode} from {' '.join(command)}\n{run.stderr[-2000:]}")
        return self.work / name

    def compare(self, folder: Path, reference: str, names: list[Path]) -> Outcome:
        return len(names), [f"{folder / name} {self.work / reference / name}" for name in names
                            if (folder / name).read_bytes() != (self.work / reference / name).read_bytes()]

    def check_way(self, way: Way, reference: str, options: list[str]) -> Outcome:
        return self.compare(self.render(way, way.name, options), reference, files_in(self.work / reference))

    def check_frames_alone(self) -> Outcome:
        options = [*REDUCED, "--fps", "4"]
        self.render(self.native, "sequence", [*options, "--frames", "0..3"])
        for frame in ("1", "3"):
            alone = self.render(self.native, "frames-alone", [*options, "--frames", frame])
        return self.compare(alone, "sequence", files_in(alone))

    def check_shots_alone(self) -> Outcome:
        for scene in self.inputs:
            shots = {name.stem.rsplit("-", 1)[0] for name in files_in(self.work / "reduced" / scene.stem)}
            for shot in shots:
                alone = self.render(self.native, "shots-alone", [*REDUCED, "--shot", shot], scene)
        return self.compare(alone, "reduced", files_in(self.work / "reduced"))

    def check_regions(self) -> Outcome:
        count, differing = 0, []
        for scene in self.inputs:
            generator, folder = random.Random(scene.stem), self.work / "full" / scene.stem
            wholes = {name: read_pixels(folder / name) for name in files_in(folder)}
            height, width = (min(whole.shape[axis] for whole in wholes.values()) for axis in (0, 1))
            for _ in range(3):
                left, right = sorted(generator.sample(range(width + 1), 2))
                top, bottom = sorted(generator.sample(range(height + 1), 2))
                region = f"{left},{top},{right - left},{bottom - top}"
                parts = self.render(self.native, f"regions/{region}", ["--region", region], scene) / scene.stem
                count += len(wholes)
                differing += [f"{parts / name} {folder / name}" for name, whole in wholes.items()
                              if not np.array_equal(read_pixels(parts / name), whole[top:bottom, left:right])]
        return count, differing


def report(name: str, check: Callable[[], Outcome]) -> bool:
    start = time.monotonic()
    count, differing = check()
    lines = [f"{name:20} {count - len(differing)} of {count} files the same ({time.monotonic() - start:.0f} s)"]
    print("\n    DIFFERENT: ".join(lines + differing[:8]), flush=True)
    return count > 0 and not differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--scenes", type=int, default=16, help="how many random scenes")
    parser.add_argument("--seed", type=int, default=0, help="of the first")
    parser.add_argument("--full", action="store_true", help="every build at full size, and aarch64's baseline too")
    parser.add_argument("--only", default="", help="the checks whose names hold this")
    arguments = parser.parse_args()

    work = arguments.build / "portable"
    shutil.rmtree(work, ignore_errors=True)
    write_scenes(work / "random", arguments.scenes, arguments.seed)
    comparer = Comparer(arguments.build, sorted(ROOT.glob("scenes/*.json")) + sorted(work.glob("random/*.json")))
    checks: dict[str, Callable[[], Outcome]] = {}
    for way in list_ways(arguments.build, arguments.full):
        size = "full" if arguments.full else way.size
        checks[way.name] = partial(comparer.check_way, way, size, SIZES[size])
    checks |= {"regions": comparer.check_regions, "frames-alone": comparer.check_frames_alone,
               "shots-alone": comparer.check_shots_alone}
    names = [name for name in checks if arguments.only in name]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(partial(comparer.render, comparer.native), SIZES, SIZES.values()))
        passed = list(pool.map(report, names, map(checks.get, names)))
    if not passed or not all(passed):
        return 1
    shutil.rmtree(work)
    return 0


if __name__ == "__main__":
    sys.exit(main())
