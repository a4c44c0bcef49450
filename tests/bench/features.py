"""Every feature, reader and tool, on small, large and awkward inputs. These have no peers: they show what is slow."""
import re
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

from glb import masonry
from harness import Bench, Settings, Table, mb, ms
from mesh_files import WRITERS, bumpy_ball, write_model
from stress_scenes import bending_tube, crowd, many_lamps, sheets, slivers, write_sky
from yardstick_scenes import moving, yardstick_scene

REPOSITORY = Path(__file__).resolve().parents[2]
FRAMES = 5
PATIENCE_S = 10


def sun(**settings: object) -> Settings:
    return {"lights": {"sun": settings}}


def figures(**settings: object) -> Settings:
    return {"materials": {"figure": settings}}


FEATURES: dict[str, Settings] = {
    "Plain": {},
    "Filter hard": {"shadows": {"filter": "hard"}},
    "Filter vsm": {"shadows": {"filter": "vsm"}},
    "Filter pcss": {"shadows": {"filter": "pcss"}},
    "Cascades": sun(cascades=None),
    "Volumes": sun(shadow_technique="volume"),
    "Point shadows": {"lights": {"bulb": {"type": "point", "position": [-2, 3, 1], "intensity": 20}}},
    "Stationary sun": sun(mobility="stationary", direction=[0.3, -1, 0.3]),
    "Modulated shadows": sun(shadow_mode="modulate"),
    "Modulated volumes": sun(shadow_mode="modulate", shadow_technique="volume"),
    "Time fade": sun(shadow_mode="modulate", mod_shadow_fadeout_time=1),
    "Blending": figures(opacity=0.5) | {"shadows": {"per_object": False}},
    "Opacity maps": figures(opacity=0.5),
    "Glass": figures(transmission=1, thickness=0.3, roughness=0.2),
    "Clearcoat and sheen": figures(clearcoat=1, sheen_color=[0.5, 0.5, 0.5], sheen_roughness=0.5),
    "Shadow catcher": figures(shadow_catcher=True),
    "Scattering": figures(subsurface={}),
    "Occlusion": {"sky": {"ambient_occlusion": True}},
    "Stationary occlusion": {"sky": {"ambient_occlusion": True, "mobility": "stationary"}},
    "Sky image": {"sky": {"image": "sky-1k.hdr", "zenith": None, "ground": None}},
    "Anti-aliasing edges": {"output": {"antialias": "edges"}},
    "Anti-aliasing full": {"output": {"antialias": "full"}},
    "Auto exposure": {"exposure": {"value": "auto"}},
    "Transparent background": {"output": {"background": "transparent"}},
}


def stages(bench: Bench) -> list[Path]:
    """The yardstick's prop with two moving figures, and its courtyard with twelve."""
    places = {"prop": [[1.6, 0.9, 0], [-1, 0.9, 1.6]],
              "courtyard": [[-9 + 1.3 * i, 0.9, 1.6 * (i % 4) - 2.4] for i in range(12)]}
    return [bench.variant(yardstick_scene(bench, name), "stage", figures(base_color=[0.8, 0.5, 0.4]), {"objects": {
        f"figure{i}": {"shape": "capsule", "size": [0.6, 1.8, 0.6], "material": "figure",
                       "position": moving(at, [0.3, 0, 0])} for i, at in enumerate(where)}})
            for name, where in places.items()]


def both_ways(bench: Bench, scene: Path, *options: object) -> tuple[float, float]:
    """A frame in the library, and the command line from start to PNG."""
    return bench.frame_ms(scene, count=FRAMES), bench.render(scene, *options).ms


def features(bench: Bench) -> Table:
    """One feature at a time on a small scene (640x360, 12 k triangles) and a large one (1080p, 0.3 M): the median
    frame in the library, and one run of the command line from start to PNG."""
    write_sky(bench.folder / "sky-1k.hdr", 1024, bench.rng())
    bases = stages(bench)
    rows = {name: [bench.variant(base, re.sub(r"\W", "-", name.lower()), change) for base in bases]
            for name, change in FEATURES.items()}
    rows["Skinning, 10 k and 1 M triangles"] = [
        bench.variant(base, "skinning", {"objects": {"tube": {
            "file": bending_tube(bench, triangles).name, "animation": 0, "position": at}}})
        for base, triangles, at in zip(bases, (10_000, 1_000_000), ([1, 0, 1.5], [-10, 0, 0]))]
    timed: list[tuple[str, list[Path], tuple[object, ...]]] = [(name, scenes, ()) for name, scenes in rows.items()]
    timed.append(("Time fade, start at 10 minutes", rows["Time fade"], ("--time", 600)))
    yield "Feature", "Small: frame", "to PNG", "Large: frame", "to PNG", "Large frame / plain"
    plain = 0.0
    for name, scenes, options in timed:
        small, large = (both_ways(bench, scene, *options) for scene in scenes)
        plain = plain or large[0]
        yield name, *map(ms, small + large), f"{large[0] / plain:.2f}x"


def awkward(bench: Bench) -> Table:
    """Inputs that renderers dislike, at 1080p unless it says otherwise."""
    holes = np.kron(bench.rng().random((64, 64)) < 0.1, np.full((8, 8), 255)).astype("u1")
    Image.fromarray(np.dstack([np.full_like(holes, 200)] * 3 + [holes])).save(bench.folder / "leaves.png")
    courtyard, huge = yardstick_scene(bench, "courtyard"), {"output": {"size": [7680, 4320]}}
    blended = sheets(bench, 50, {"opacity": 0.05}, "blended")
    scenes = {
        "10,000 long thin triangles": slivers(bench, 10_000),
        "50 opaque layers": sheets(bench, 50, {}, "opaque"),
        "50 masked layers": sheets(bench, 50, {"alpha_mode": "mask", "base_color_map": "leaves.png"}, "masked"),
        "50 blended layers": bench.variant(blended, "unshadowed", sun(translucent_shadows=False)),
        "The same, with one opacity map": bench.variant(blended, "grouped", {"objects": {
            f"sheet{i}": {"shadow_parent": "sheet0"} for i in range(1, 50)}}),
        "The same, each with an opacity map": blended,
        "Rough glass over the whole picture": sheets(bench, 1, {"transmission": 1, "thickness": 0.1}, "glass"),
        "100,000 objects": crowd(bench, 100_000, False),
        "100,000 moving objects": crowd(bench, 100_000, True),
        "256 shadowed point lights": many_lamps(bench, 256, {}, "points"),
        "256 shadowed spot lights": many_lamps(bench, 256, {"type": "spot"}, "spots"),
        "4,000 lights": many_lamps(bench, 4000, {"cast_shadows": False, "radius": 3}, "plain"),
        "The courtyard at 8K": bench.variant(courtyard, "8k", huge),
        "The same with edges and occlusion": bench.variant(
            courtyard, "8k-defaults", huge, FEATURES["Anti-aliasing edges"], FEATURES["Occlusion"])}
    yield "Input", "Frame", "Its slowest pass", "Start to PNG", "Peak memory"
    for name, scene in scenes.items():
        whole = bench.process(bench.ombra, "render", scene, "-o", bench.picture(scene), "--timeout", PATIENCE_S,
                              statuses=(0, 2))
        if whole.ms > PATIENCE_S * 1000:
            yield name, "", "", f"stopped after {PATIENCE_S} s", mb(whole.peak_mb)
            continue
        last = bench.frames(scene, count=2)["frames"][-1]
        slowest = max(last["passes"], key=last["passes"].get)
        yield name, ms(last["ms"]), f"{slowest}, {ms(last['passes'][slowest])}", ms(whole.ms), mb(whole.peak_mb)


def textured_ball(bench: Bench, kind: str, side: int) -> Path:
    image = bench.folder / f"bricks-{side}.{kind}"
    tile = (masonry(bench.rng(), 256)[..., None] * [255, 220, 190]).astype("u1")
    pixels = Image.fromarray(np.tile(tile, (side // 256, side // 256, 1)))
    pixels.save(image, quality=90, progressive=kind.startswith("progressive"), compress_level=3)
    return bench.scene(image.name, {"objects": {"ball": {"shape": "sphere", "material": "bricks"}},
                                    "materials": {"bricks": {"base_color_map": image.name}}})


def readers(bench: Bench) -> Table:
    """One run each of loading in the library, and of the command line from start to a 1280x720 PNG. Models have 1,000
    and 500,000 triangles, images are 256 and 4,096 wide, and scene files have 100 and 100,000 objects."""
    balls = [bumpy_ball(n) for n in (1000, 500_000)]
    inputs = {kind: [write_model(bench.folder / f"ball-{len(faces)}.{kind}", points, faces) for points, faces in balls]
              for kind in WRITERS}
    inputs |= {kind: [textured_ball(bench, kind, side) for side in (256, 4096)]
               for kind in ("png", "jpg", "progressive.jpg")}
    inputs["hdr"] = [bench.scene(f"sky-{width}", {"objects": {"ball": {"shape": "sphere"}}, "sky": {
        "image": write_sky(bench.folder / f"sky-{width}.hdr", width, bench.rng()).name}}) for width in (256, 4096)]
    inputs["json"] = [crowd(bench, n, False) for n in (100, 100_000)]
    yield "Format", "Small: load", "to PNG", "Large: load", "to PNG"
    for kind, paths in inputs.items():
        small, large = ((bench.library("load", path)[0], bench.render(path).ms) for path in paths)
        yield kind, *map(ms, small + large)


def tools(bench: Bench) -> Table:
    """One run of each command, whole process, on the small and the large scene of the features."""
    scenes, out = stages(bench), bench.folder / "tools"
    shutil.rmtree(out, ignore_errors=True)
    commands: dict[str, tuple[object, ...]] = {
        "info": (), "render": ("-o", out / "render.png"), "render to PFM": ("-o", out / "render.pfm"),
        "render to HDR": ("-o", out / "render.hdr"), "render a region": ("-o", out / "a.png", "--region", "0,0,64,64"),
        "check --update": (out / "golden", "--update"), "check": (out / "golden",), "explain": ("--pixel", "320,200"),
        "passes": ("-o", out / "passes"), "sweep": ("--vary", "lights.sun.intensity=1..5", "-o", out / "sweep")}
    yield "Command", "Small", "Large"
    for name, options in commands.items():
        yield name, *(ms(bench.process(bench.ombra, name.split()[0], scene, *options).ms) for scene in scenes)
    (out / "models").mkdir()
    for i in range(200):
        write_model(out / f"models/{i}.stl", *bumpy_ball(1000 + 20 * i))
    thumbnails = bench.process(bench.ombra, "render", out / "models", "--size", "256x256", "-o", out / "{name}.png")
    yield "render 200 small models at 256x256", ms(thumbnails.ms), ""
    goldens = bench.process(bench.ombra, "check", REPOSITORY / "scenes", REPOSITORY / "golden")
    yield "check the repository's goldens", "", ms(goldens.ms)
