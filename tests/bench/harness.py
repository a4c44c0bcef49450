"""Run programs, time them, and print the figures as rows of Markdown tables."""
import json
import math
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

import numpy as np

Settings = dict[str, Any]
Row = Sequence[str]
Table = Iterator[Row]  # the first row is the heading
TARGET_HEADING = ("Work", "Measured", "Beside", "Ratio", "Target", "Met")


class Failure(Exception):
    """A figure could not be measured, or may not be trusted."""


def run(*command: object, statuses: Sequence[int] = (0,), **environment: str) -> str:
    done = subprocess.run([str(word) for word in command], env=os.environ | environment, text=True, capture_output=True)
    if done.returncode not in statuses:
        words = " ".join(map(str, command))
        raise Failure(f"{words} exited with {done.returncode}: {(done.stderr or done.stdout).strip()[-400:]}")
    return done.stdout


def merged(base: Settings, *changes: Settings) -> Settings:
    result = dict(base)
    for change in changes:
        for key, value in change.items():
            both = isinstance(value, dict) and isinstance(result.get(key), dict)
            result[key] = merged(result[key], value) if both else value
    return result


@dataclass
class Process:
    ms: float  # from start to exit
    peak_mb: float  # resident
    output: str


@dataclass
class Bench:
    """What the benchmarks of one run share."""
    build: Path
    folder: Path  # for inputs and pictures
    seed: int
    rounds: int
    corpus: Path | None
    mesa: Path | None
    odiff: Path | None
    written: set[Path] = field(default_factory=set)

    @property
    def ombra(self) -> Path:
        return self.build / "ombra"

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def scene(self, name: str, *settings: Settings) -> Path:
        path = self.folder / f"{name}.json"
        path.write_text(json.dumps(merged(*settings)) + "\n")
        self.written.add(path)
        return path

    def variant(self, base: Path, name: str, *changes: Settings) -> Path:
        return self.scene(f"{base.stem}-{name}", {"extends": base.name}, *changes)

    def library(self, *words: object) -> list[float]:
        """The figures of one of measure.c's commands."""
        return [float(word) for word in run(self.build / "ombra-measure", *words).split()]

    def process(self, *command: object, statuses: Sequence[int] = (0,), **environment: str) -> Process:
        """Through a small launcher, since a child's peak memory starts at its parent's."""
        output = run(self.build / "ombra-measure", "process", *command, statuses=statuses, **environment)
        output, ms, peak_mb = (" " + output).rsplit(" ", 2)
        return Process(float(ms), float(peak_mb), output)

    def render(self, source: Path, *options: object) -> Process:
        """From start to a PNG file."""
        return self.process(self.ombra, "render", source, "-o", self.picture(source), *options)

    def picture(self, source: Path) -> Path:
        return self.folder / f"{source.name}.png"

    def frames(self, source: Path, *options: object, count: int = 30) -> Settings:
        return dict(json.loads(run(self.ombra, "bench", source, "--frames", f"0..{count - 1}", "--json", *options)))

    def frame_ms(self, source: Path, *options: object, count: int = 30) -> float:
        return float(self.frames(source, *options, count=count)["median_ms"])

    def fastest(self, *timings: Callable[[], float], repeat: int = 1) -> list[float]:
        """The least of each. They take turns, so that they share whatever else the machine is doing."""
        turns = [[timing() for timing in timings] for _ in range(self.rounds * repeat)]
        return [min(times) for times in zip(*turns)]


def ms(value: float) -> str:
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f} ms"


def mb(value: float) -> str:
    return f"{value:,.0f} MB"


def at_least(ratio: float, target: float, unit: str = "x") -> Row:
    """The last three cells of a row. A ratio is never rounded towards its target."""
    return f"{math.floor(ratio * 100) / 100:.2f}{unit}", f"at least {target}{unit}", "yes" if ratio >= target else "NO"


def at_most(ratio: float, target: float, unit: str = "x") -> Row:
    return f"{math.ceil(ratio * 100) / 100:.2f}{unit}", f"at most {target}{unit}", "yes" if ratio <= target else "NO"


def speedup(work: str, ours: float, theirs: float, target: float) -> Row:
    return work, ms(ours), ms(theirs), *at_least(theirs / ours, target)


def cost(work: str, ours: float, base: float, target: float, show: Callable[[float], str] = ms) -> Row:
    return work, show(ours), show(base), *at_most(ours / base, target)
