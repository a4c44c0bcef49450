"""Time ombra and Mesa's llvmpipe in turn on the same scenes, and check that they draw the same picture.

The check is coarse: it notices lost shadows or normal maps, not a cheaper shadow filter, which the tests rule out.
"""
import json
import statistics
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from harness import TARGET_HEADING, Bench, Failure, Process, Row, Table, at_least, cost, mb, ms, run
from yardstick_scenes import yardstick_scene

MEAN_ERROR = 2.5  # of 255; the peer's sky reflections and shadow bias are its own
SHARE_FAR_OFF = 0.025  # of the pixels may be more than 24 levels apart
RACE_HEADING = ("Scene", "llvmpipe", "ombra", "Ratio", "Target", "Met", "Pictures")


def peer(bench: Bench, *words: object) -> Process:
    mesa = (bench.mesa or bench.build / "mesa").resolve()
    vendor = mesa / "share/glvnd/egl_vendor.d/50_mesa.json"
    if not bench.mesa and not vendor.exists():
        run("micromamba", "create", "-y", "-p", mesa, "-c", "conda-forge",
            "mesa-llvmpipe", "mesalib", "libegl", "libopengl")
    return bench.process(sys.executable, Path(__file__).with_name("llvmpipe.py"), *words,
                         LD_LIBRARY_PATH=str(mesa / "lib"), __EGL_VENDOR_LIBRARY_FILENAMES=str(vendor),
                         MESA_SHADER_CACHE_DIR=str(bench.build / "shader-cache"))


def picture_error(ours: Path, theirs: Path) -> tuple[float, float]:
    a, b = (np.asarray(Image.open(p).convert("RGB"), int) for p in (ours, theirs))
    error = abs(a - b)
    return error.mean(), (error.max(2) > 24).mean()


@dataclass
class Race:
    scene: str
    design: str  # the peer's fastest
    peer_ms: float
    our_ms: dict[str, float]  # by instruction set
    agrees: bool
    verdict: str

    def ratio(self, isa: str) -> float:
        return self.peer_ms / self.our_ms[isa]

    def row(self, isa: str, *judgement: str) -> Row:
        return (f"{self.scene}, {isa}", f"{ms(self.peer_ms)} ({self.design})", ms(self.our_ms[isa]),
                *judgement, self.verdict)


def race(bench: Bench, name: str, isas: list[str], subtleties: list[str]) -> Race:
    """Losing one of the `subtleties` would stay within the limits, so ours must be nearer the picture with it."""
    scene = yardstick_scene(bench, name)
    ours, theirs, plainer = bench.picture(scene), scene.with_suffix(".llvmpipe.png"), scene.with_suffix(".plainer.png")
    bench.render(scene)
    designs = json.loads(peer(bench, scene, "--frames", 3, "-o", theirs).output)["designs"]
    design = min(designs, key=designs.get)
    peer_ms, *our_ms = bench.fastest(lambda: json.loads(peer(bench, scene, "--design", design).output)["median_ms"],
                                     *(partial(bench.frame_ms, scene, "--isa", isa) for isa in isas))
    mean, far_off = picture_error(ours, theirs)
    agrees = mean <= MEAN_ERROR and far_off <= SHARE_FAR_OFF
    for subtlety in subtleties:
        peer(bench, scene, "--frames", 1, "--design", "deferred", f"--no-{subtlety}", "-o", plainer)
        agrees &= mean <= picture_error(ours, plainer)[0]
    verdict = f"{'agree' if agrees else 'DIFFER'} (mean {mean:.1f}, {far_off:.1%} far off)"
    return Race(name, design, peer_ms, dict(zip(isas, our_ms)), agrees, verdict)


def require_agreement(races: list[Race]) -> None:
    if differing := [one.scene for one in races if not one.agrees]:
        raise Failure(f"the pictures of {', '.join(differing)} differ: look at them with --keep")


def yardstick(bench: Bench) -> Table:
    """The median frame, from the posed scene to 8-bit sRGB pixels in memory, shadow maps included. The camera and the
    lights move in every frame. llvmpipe uses its fastest design, and the same instructions in both halves."""
    machine = json.loads(run(bench.ombra, "info", "--json"))
    best = machine["isa"]
    isas = [best] + ["avx2"] * (best == "avx512")
    yield RACE_HEADING
    races = []
    for name in ["courtyard", "dense", "lamps", *["staircase"] * bool(bench.corpus), "prop"]:
        races.append(race(bench, name, isas, ["normal-maps"]))
        yield races[-1].row(best, *at_least(races[-1].ratio(best), 6))
    for isa, target in zip(isas, (10, 6)):
        if isa != best:
            yield from (one.row(isa, at_least(one.ratio(isa), target)[0], "", "") for one in races)
        mean = statistics.geometric_mean(one.ratio(isa) for one in races)
        yield f"**Geometric mean, {isa}**", "", "", *at_least(mean, target), ""
    require_agreement(races)


def character(bench: Bench) -> Table:
    """As the yardstick, with moving figures, per-object modulated shadows and separable scattering."""
    isa = json.loads(run(bench.ombra, "info", "--json"))["isa"]
    yield RACE_HEADING
    result = race(bench, "characters", [isa], ["normal-maps", "scattering"])
    yield result.row(isa, *at_least(result.ratio(isa), 10))
    require_agreement([result])


def memory(bench: Bench) -> Table:
    """Peak resident memory over the frames of the 1080p courtyard, loading included. The peer's is that of its
    leanest design, less what its Python holds before it starts."""
    scene = yardstick_scene(bench, "courtyard")
    ours = bench.process(bench.ombra, "bench", scene, "--frames", "0..29").peak_mb
    theirs = min(peer(bench, scene, "--frames", 2, "--design", design).peak_mb for design in ("forward", "deferred"))
    yield TARGET_HEADING
    yield cost("ombra, beside llvmpipe", ours, theirs - peer(bench, "--help").peak_mb, 0.5, mb)
