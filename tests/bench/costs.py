"""What shadows and lighting add to a frame."""
import json
from functools import partial
from pathlib import Path

import numpy as np

from harness import TARGET_HEADING, Bench, Failure, Settings, Table, cost, run
from stress_scenes import FULL_HD, write_sky
from yardstick_scenes import moving, yardstick_scene

CASTERS = 500
COURTYARD_PASSES = ("pose", "binning", "visibility", "shadow_maps", "shading", "resolve")


def caster_scene(bench: Bench) -> Path:
    """Turning figures on a grid that fills the picture."""
    objects: Settings = {"floor": {"shape": "plane", "size": [200, 200]}}
    for i, turn in enumerate(bench.rng().uniform(0, 360, CASTERS)):
        objects[f"figure{i}"] = {"shape": "capsule", "size": [0.6, 2, 0.6], "segments": 24,
                                 "position": [1.5 * (i % 25 - 12), 1, 1.5 * (i // 25 - 9.5)],
                                 "rotation": moving([0, turn, 8], [0, 90, 0])}
    return bench.scene("casters", FULL_HD, {"objects": objects,
                                            "camera": {"position": [0, 21.25, 26.25], "target": [0, 0, 3.5]},
                                            "lights": {"sun": {"direction": [-1, -1.5, -0.4], "intensity": 3}}})


def own_shadows(bench: Bench, scene: Path) -> list[Settings]:
    report = json.loads(run(bench.ombra, "render", scene, "-o", bench.picture(scene), "--json"))
    return [shadow for shadow in report["frames"][0]["shadows"] if shadow["caster"]]


def casters(bench: Bench) -> Table:
    """A 1080p frame of 500 movable casters under one sun, each with a shadow of its own, beside the same with
    cascades. `texels_per_pixel` is raised until the farthest has alpha 1."""
    cascades = caster_scene(bench)
    yield TARGET_HEADING
    for name, sun in {"stationary": {"mobility": "stationary"}, "modulated": {"shadow_mode": "modulate"}}.items():
        fading = bench.variant(cascades, f"{name}-fading", {"lights": {"sun": sun}})
        least = min(shadow["requested_resolution"] for shadow in own_shadows(bench, fading))
        scene = bench.variant(cascades, name, {"lights": {"sun": sun}},
                              {"shadows": {"texels_per_pixel": 1.27324 * max(1, 65 / least)}})
        if (full := sum(shadow["alpha"] == 1 for shadow in own_shadows(bench, scene))) != CASTERS:
            raise Failure(f"{scene.name} has {full} per-object shadows with alpha 1, not {CASTERS}")
        ours, base = bench.fastest(*(partial(bench.frame_ms, one, count=15) for one in (scene, cascades)))
        yield cost(name, ours, base, 2)


def head_in_view(courtyard: Path) -> Settings:
    """A ball of a head's size, which covers half the picture from the courtyard's first camera."""
    camera = json.loads(courtyard.read_text())["camera"]
    eye = np.array(camera["position"]["keys"][0][1])
    forward = camera["target"] - eye
    at = eye + 0.24 * forward / np.linalg.norm(forward)
    return {"camera": {"position": eye.tolist(), "near": 0.05}, "materials": {"head": {"base_color": [0.8, 0.5, 0.4]}},
            "objects": {"head": {"shape": "sphere", "size": 0.24, "position": at.tolist(), "material": "head"}}}


def sky_image_ms(bench: Bench) -> float:
    """What reading and filtering the image adds to the time from start to PNG of a tiny picture."""
    image = write_sky(bench.folder / "sky-1k.hdr", 1024, bench.rng())
    tiny = {"output": {"size": [32, 32]}, "objects": {"ball": {"shape": "sphere"}}}
    pictured = bench.scene("sky-image", tiny, {"sky": {"image": image.name}})
    plain = bench.scene("sky-color", tiny, {"sky": {"color": [1, 1, 1]}})
    with_image, without = bench.fastest(lambda: bench.render(pictured).ms, lambda: bench.render(plain).ms, repeat=3)
    return with_image - without


def lighting(bench: Bench) -> Table:
    """Each beside a frame of the yardstick's 1080p courtyard."""
    plain = yardstick_scene(bench, "courtyard")
    defaults = bench.variant(plain, "defaults", {"output": {"antialias": "edges"}, "sky": {"ambient_occlusion": True}})
    clay = bench.variant(plain, "clay", head_in_view(plain))
    skin = bench.variant(clay, "skin", {"materials": {"head": {"subsurface": {}}}})
    plain_ms, defaults_ms, clay_ms, skin_ms = bench.fastest(
        *(partial(bench.frame_ms, scene, count=15) for scene in (plain, defaults, clay, skin)))
    passes = bench.frames(plain, count=3)["passes"]
    unused_ms = sum(spent for name, spent in passes.items() if name not in COURTYARD_PASSES)
    yield TARGET_HEADING
    yield cost("The frame with edge anti-aliasing and occlusion", defaults_ms, plain_ms, 2)
    yield cost("What skin over half the picture adds", skin_ms - clay_ms, plain_ms, 0.5)
    yield cost("The passes that it does not use", unused_ms, plain_ms, 0)
    yield cost("Making a 1k sky image ready", sky_image_ms(bench), plain_ms, 2)
