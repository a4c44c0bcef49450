"""How time and memory follow the threads and the size of the job."""
from functools import partial
from pathlib import Path

from harness import TARGET_HEADING, Bench, Table, at_most, cost, mb, ms, speedup
from mesh_files import bumpy_ball, write_model
from stress_scenes import FULL_HD, SUN, crowd, many_lamps
from yardstick_scenes import yardstick_scene


def threads(bench: Bench) -> Table:
    """A frame on two threads beside one. Its serial part is the time outside the parallel loops."""
    yield TARGET_HEADING
    for name in ("courtyard", "dense", "lamps", "prop"):
        scene = yardstick_scene(bench, name)
        two, one = bench.fastest(*(partial(bench.frame_ms, scene, "--threads", n, count=15) for n in (2, 1)))
        serial, = bench.library("serial", scene)
        yield speedup(f"{name}, two threads", two, one, 1.9)
        yield f"{name}, serial part", ms(serial), ms(one), *at_most(100 * serial / one, 3, "%")


def ball(bench: Bench, triangles: int) -> Path:
    model = write_model(bench.folder / f"ball-{triangles}.glb", *bumpy_ball(triangles))
    return bench.scene(model.stem, FULL_HD, SUN, {"objects": {"ball": {"file": model.name}}})


def tenfold(bench: Bench) -> Table:
    """Ten times the work beside the work: a frame's time, and the peak memory from start to PNG."""
    courtyard = yardstick_scene(bench, "courtyard")
    pairs = {
        "2 M triangles": [ball(bench, n) for n in (2_000_000, 200_000)],
        "8.3 M pixels": [bench.variant(courtyard, f"{size[1]}p", {"output": {"size": size}})
                         for size in ([3840, 2160], [1214, 683])],
        "640 lights": [many_lamps(bench, n, {"cast_shadows": False}, "plain") for n in (640, 64)],
        "80 shadowed lights": [many_lamps(bench, n, {"shadow_resolution": 512}, "points") for n in (80, 8)],
        "100,000 objects": [crowd(bench, n, False) for n in (100_000, 10_000)]}
    yield TARGET_HEADING
    for work, scenes in pairs.items():
        large, small = bench.fastest(*(partial(bench.frame_ms, scene, count=3) for scene in scenes))
        yield cost(f"{work}, time", large, small, 11)
        large, small = (bench.render(scene).peak_mb for scene in scenes)
        yield cost(f"{work}, memory", large, small, 11, mb)


def large_models(bench: Bench) -> Table:
    """From start to PNG: a closed surface of 10 M triangles beside one of 1 M."""
    balls = [bumpy_ball(n) for n in (10_000_000, 1_000_000)]
    yield TARGET_HEADING
    for extension in ("stl", "ply", "obj"):
        models = [write_model(bench.folder / f"ball-{len(mesh[1])}.{extension}", *mesh) for mesh in balls]
        large, small = zip(*([bench.render(model) for model in models] for _ in range(bench.rounds)))
        for model in models:
            model.unlink()
        peak = max(process.peak_mb for process in large)
        yield cost(f"{extension.upper()}, time", min(p.ms for p in large), min(p.ms for p in small), 11)
        yield (f"{extension.upper()}, memory a triangle", mb(peak), f"{len(balls[0][1]):,} triangles",
               *at_most(peak * 1e6 / len(balls[0][1]), 120, " bytes"))
