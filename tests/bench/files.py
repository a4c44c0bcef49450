"""The way to and from files: PNG encoding, sequences, `compare` beside odiff, and a model's picture beside f3d's."""
import shutil
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from harness import TARGET_HEADING, Bench, Failure, Table, cost, run, speedup
from mesh_files import bumpy_ball, write_model
from yardstick_scenes import yardstick_scene

SIZES = {"1080p": (1920, 1080), "4K": (3840, 2160)}
CORPUS_MODELS = ("gltf/GlamVelvetSofa/glTF-Binary/GlamVelvetSofa.glb", "gltf/Fox/glTF/Fox.gltf", "scan/skull.obj",
                 "obj/penguin.obj", "stl/teapot.stl", "ply/suzanne.ply")


def png(bench: Bench) -> Table:
    """Encoding a 1080p frame in memory, beside stb_image_write with its defaults."""
    yield TARGET_HEADING
    for name in ["courtyard", "dense", "lamps", *["staircase"] * bool(bench.corpus)]:
        scene = yardstick_scene(bench, name)
        bench.render(scene)
        runs = [bench.library("png", bench.picture(scene)) for _ in range(bench.rounds)]
        our_ms, our_size, peer_ms, peer_size = (min(figures) for figures in zip(*runs))
        yield speedup(f"{name}, time", our_ms, peer_ms, 50)
        yield cost(f"{name}, size", our_size, peer_size, 1, lambda size: f"{size / 1000:,.0f} kB")


def sequence(bench: Bench) -> Table:
    """A frame's whole way to a PNG file in a sequence of 30, beside rendering and encoding it in memory."""
    yield TARGET_HEADING
    for name in ("courtyard", "prop"):
        scene, runs = yardstick_scene(bench, name), []
        for _ in range(bench.rounds):
            runs.append(bench.library("sequence", scene, bench.folder / "sequence/{frame}.png"))
            shutil.rmtree(bench.folder / "sequence")
        in_memory, to_file = (min(figures) for figures in zip(*runs))
        yield cost(name, to_file, in_memory, 1.1)


def find_odiff(bench: Bench) -> Path:
    """Its native program: npm's wrapper would add Node's start-up time."""
    folder = bench.build / "odiff"
    if not bench.odiff and not folder.exists():
        run("npm", "install", "--silent", "--prefix", folder, "odiff-bin@4.5.0")
    return bench.odiff or next(folder.glob("node_modules/@odiff/*/odiff"))


def write_pairs(source: Path, size: str) -> dict[str, list[Path]]:
    """A golden beside the same with one small defect, and beside the same darker everywhere."""
    golden = np.array(Image.open(source).convert("RGB").resize(SIZES[size], Image.Resampling.LANCZOS))
    defect = golden.copy()
    defect[500:564, 900:964] ^= 0x80
    paths = {name: source.with_name(f"{size}-{name}.png") for name in ("golden", "defect", "darker")}
    for path, pixels in zip(paths.values(), (golden, defect, golden * 0.92)):
        Image.fromarray(pixels.astype("u1")).save(path)
    return {name: [paths["golden"], paths[name]] for name in ("defect", "darker")}


def compare(bench: Bench) -> Table:
    """`ombra compare` beside odiff, whole process, on PNGs that Pillow wrote. odiff has no FLIP, so `--flip` is
    beside its plain time."""
    odiff, scene, diff = find_odiff(bench), yardstick_scene(bench, "courtyard"), bench.folder / "difference.png"

    def theirs(*words: object) -> float:
        return bench.process(odiff, *words, statuses=(0, 22)).ms

    def ours(*words: object) -> float:
        return bench.process(bench.ombra, "compare", *words, statuses=(0, 1)).ms

    bench.render(scene)
    yield TARGET_HEADING
    for size in SIZES:
        for name, pair in write_pairs(bench.picture(scene), size).items():
            peer_plain, peer_diff, plain, with_diff, flip = bench.fastest(
                partial(theirs, *pair), partial(theirs, *pair, diff),
                partial(ours, *pair), partial(ours, *pair, "--diff", diff), partial(ours, *pair, "--flip", 0.1))
            yield speedup(f"{size}, {name}", plain, peer_plain, 2)
            yield speedup(f"{size}, {name}, `--diff`", with_diff, peer_diff, 2)
            yield cost(f"{size}, {name}, `--flip`", flip, peer_plain, 3)


def f3d(bench: Bench) -> Table:
    """From start to a 1280x720 PNG with each program's defaults, beside f3d under xvfb-run."""
    if not (shutil.which("f3d") and shutil.which("xvfb-run")):
        raise Failure("this needs Debian's packages f3d, xvfb and xauth")
    models = [bench.corpus / name for name in CORPUS_MODELS] if bench.corpus else [
        write_model(bench.folder / f"ball.{kind}", *bumpy_ball(50_000)) for kind in ("glb", "obj", "stl", "ply")]

    def theirs(model: Path) -> float:
        picture = bench.folder / f"{model.name}.f3d.png"
        ms = bench.process("xvfb-run", "-a", "f3d", model, "--resolution=1280,720", f"--output={picture}").ms
        if Image.open(picture).size != (1280, 720):
            raise Failure(f"f3d's picture of {model.name} has the wrong size")
        return ms

    yield TARGET_HEADING
    for model in models:
        our_ms, peer_ms = bench.fastest(lambda: bench.render(model).ms, partial(theirs, model))
        yield speedup(model.name, our_ms, peer_ms, 8)
