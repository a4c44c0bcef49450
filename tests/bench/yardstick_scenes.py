"""The scenes that ombra and llvmpipe both draw.

The seed changes shapes, layout, textures, lights and camera, so a renderer
can be timed on inputs that it was not tuned to.
"""
from functools import partial
from pathlib import Path
from typing import Any, Callable

import numpy as np

from glb import TAU, Array, Glb, Rng, Surface, boulder, lathe
from gltf_reader import Gltf
from harness import Bench


def arch(u: Array, v: Array) -> Array:
    ring = 2 + 0.3 * np.cos(TAU * v)
    return np.stack([ring * np.cos(np.pi * u), ring * np.sin(np.pi * u), 0.3 * np.sin(TAU * v)], 1)


def vase(waves: float) -> Surface:
    return lathe(lambda u, v: 0.45 * (1 - v ** 8) * (1 + 0.4 * np.sin(waves * v)), 1.8)


def pave(glb: Glb, material: int, half_x: int, half_z: int) -> None:
    slab = glb.mesh(lambda u, v: np.stack([4 * u, 0 * u, -4 * v], 1), (2, 2), material)
    for x in range(-half_x, half_x, 4):
        for z in range(-half_z, half_z, 4):
            glb.place(slab, [x, 0, z + 4])


def moving(start: list[float], by: list[float]) -> dict[str, Any]:
    return {"keys": [[0, [float(x) for x in start]], [1, (np.array(start) + by).tolist()]]}


def sun(rng: Rng) -> dict[str, Any]:
    return {"type": "directional", "intensity": 3.5, "color": [1, 0.95, 0.85], "shadow_resolution": 2048, "cascades": 1,
            "direction": moving([rng.uniform(0.2, 0.5), -1, rng.uniform(0.2, 0.4)], [0.1, 0, 0.05])}


def courtyard(glb: Glb, rng: Rng) -> dict[str, Any]:
    """A game level: 0.27 M triangles, colour and normal maps, three shadow maps."""
    stone = [glb.material(rng, True) for _ in range(5)]
    for open_shell in stone[1:4]:  # the peer culls the back faces of the rest, in its shadow maps too
        glb.doc["materials"][open_shell]["doubleSided"] = True
    pave(glb, stone[0], 16, 8)
    flutes = rng.integers(8, 13)
    column = glb.mesh(lathe(lambda u, v: 0.3 + 0.02 * np.cos(flutes * TAU * u) + 0.2 * (2 * v - 1) ** 12, 2.2),
                      (64, 24), stone[1])
    bow = glb.mesh(arch, (40, 16), stone[2], 2)
    wall = glb.mesh(lambda u, v: np.stack([4 * u - 2, 9 * v, 0.1 * np.sin(TAU * u) ** 2], 1), (8, 8), stone[3], 2)
    for side in (-1, 1):
        for x in range(-14, 16, 4):
            glb.place(wall, [x, 0, 7.9 * side], np.pi * (side > 0))
            for y in (0, 4.4):
                glb.place(column, [x, y, 4 * side])
                glb.place(bow, [x + 2, y + 2.2, 4 * side])
        for z in range(-6, 8, 4):
            glb.place(wall, [15.9 * side, 0, z], -side * np.pi / 2)
    rocks = [glb.mesh(boulder(rng), (64, 32), stone[4], 2) for _ in range(4)]
    for i in range(30):
        size = rng.uniform(0.25, 0.6)
        glb.place(rocks[i % 4], [rng.uniform(-9, 14), size * 0.8, rng.uniform(-6, 6)], rng.uniform(0, TAU), size)
    spots = {f"spot{i}": {"type": "spot", "position": moving([x, 6, rng.uniform(-2, 2)], [0.5, 0, 0]),
                          "direction": [0.3, -1, 0.1], "intensity": 60, "color": rng.uniform(0.4, 1, 3).tolist(),
                          "radius": 16, "inner_angle": 30, "outer_angle": 42, "shadow_resolution": 1024}
             for i, x in enumerate((-9, 1))}
    return {"camera": {"position": moving([-14, rng.uniform(2, 3), rng.uniform(-1.5, 1.5)], [1, 0, 0.3]),
                       "target": [0, 1.5, 0], "fov": 55},
            "lights": {"sun": sun(rng)} | spots}


def dense(glb: Glb, rng: Rng) -> dict[str, Any]:
    """Scans: 2.1 M triangles of about a pixel each, one shadow map."""
    pave(glb, glb.material(rng, False), 12, 12)
    scans = [glb.mesh(boulder(rng), (180, 91), glb.material(rng, False)) for _ in range(16)]
    for i in range(64):
        glb.place(scans[i % 16], [i % 8 * 2.4 - 8.4, 0.9, i // 8 * 2.4 - 8.4], rng.uniform(0, TAU), rng.uniform(0.7, 1))
    return {"camera": {"position": moving([rng.uniform(-3, 3), 11, 14], [1, 0, 0]), "target": [0, 0, 1.5], "fov": 45},
            "lights": {"sun": sun(rng)}}


def lamps(glb: Glb, rng: Rng) -> dict[str, Any]:
    """A night scene: 52 k triangles, 64 point lights without shadows, one shadow map."""
    pave(glb, glb.material(rng, True), 16, 16)
    vases = [glb.mesh(vase(k), (32, 8), glb.material(rng, False)) for k in rng.uniform(4, 8, 5)]
    for i in range(100):
        glb.place(vases[i % 5], [i % 10 * 3 - 13.5, 0, i // 10 * 3 - 13.5], 0, rng.uniform(0.7, 1.2))
    points = {f"lamp{i}": {"type": "point", "intensity": 5, "color": rng.uniform(0.1, 1, 3).tolist(), "radius": 5,
                           "position": moving([rng.uniform(-13, 13), 1.5, rng.uniform(-13, 11)], [0.3, 0, 0.3]),
                           "cast_shadows": False} for i in range(64)}
    return {"camera": {"position": moving([rng.uniform(-2, 2), 12, 14], [1, 0, 0]), "target": [0, 0, 3], "fov": 42},
            "lights": {"sun": sun(rng) | {"intensity": 0.8}} | points}


def staircase(corpus: Path | None, glb: Glb, rng: Rng) -> dict[str, Any]:
    """An artist's interior from the corpus: 0.26 M triangles in 774 meshes, two shadow maps."""
    assert corpus
    model = Gltf(corpus / "scenes/staircase/staircase.glb")
    # Keep to core glTF with PNG textures, which both renderers read alike.
    glb.blob += model.buffers[0]
    glb.doc = {k: v for k, v in model.doc.items() if k not in ("extensionsUsed", "images", "textures", "cameras")}
    glb.doc["nodes"] = [node for node in model.doc["nodes"] if "mesh" in node]
    glb.doc["materials"] = [{k: v for k, v in material.items() if k not in ("extensions", "emissiveFactor")}
                            for material in model.doc["materials"]]
    for index in range(len(model.doc["textures"])):
        glb.texture(model.texture(index)[..., :3] / 255)
    spots = {f"spot{i}": {"type": "spot", "position": moving(at, [0.2, 0, 0]), "direction": direction, "intensity": 25,
                          "radius": 14, "inner_angle": 35, "outer_angle": 50, "shadow_resolution": 2048}
             for i, (at, direction) in enumerate((([0.8, 3, 0.8], [-0.3, -0.4, -1]), ([-1, 2, 0.8], [0.4, 0, -1])))}
    return {"camera": {"position": moving([rng.uniform(-0.3, 0.3), 1.5, 1.2], [0.2, 0, 0]), "target": [0, 1.6, -3],
                       "fov": 55}, "lights": spots}


def prop(glb: Glb, rng: Rng) -> dict[str, Any]:
    """A CI-sized job: 4 k triangles at 640x360, where fixed costs show."""
    pave(glb, glb.material(rng, False), 4, 4)
    glb.place(glb.mesh(boulder(rng), (64, 32), glb.material(rng, False)), [0, 1, 0])
    return {"output": {"size": [640, 360], "antialias": "none"},
            "camera": {"position": moving([3, 3, 4], [0.5, 0, 0]), "target": [0, 0.6, 0], "fov": 40},
            "lights": {"sun": sun(rng) | {"shadow_resolution": 1024}}}


def limb(radius: float, length: float, waist: float) -> Surface:
    """Closed at both ends, and narrowed in the middle."""
    def surface(u: Array, v: Array) -> Array:
        y = (1 - np.cos(np.pi * v)) / 2
        r = radius * (1 - (2 * y - 1) ** 4).clip(0) ** 0.5 * (1 - waist * np.exp(-(6 * y - 2.6) ** 2))
        return np.stack([r * np.sin(TAU * u), length * y, r * np.cos(TAU * u)], 1)

    return surface


def figure(rng: Rng) -> Glb:
    """A body of 20 k triangles with a skin material, in shorts."""
    glb = Glb()
    skin, cloth = glb.material(rng, True, bricks=False), glb.material(rng, False)
    glb.doc["materials"][skin]["name"] = "skin"
    glb.doc["materials"][skin]["pbrMetallicRoughness"] |= {"baseColorFactor": [0.9, 0.55, 0.42, 1],
                                                           "roughnessFactor": 0.45}
    glb.place(glb.mesh(boulder(rng), (80, 40), skin), [0, 1.66, 0], 0, 0.13)
    glb.place(glb.mesh(limb(0.2, 0.75, 0.2), (64, 32), skin), [0, 0.82, 0])
    glb.place(glb.mesh(limb(0.23, 0.5, -0.1), (48, 16), cloth), [0, 0.55, 0])
    arm, leg = (glb.mesh(limb(radius, length, 0.2), (32, 32), skin) for radius, length in ((0.06, 0.72), (0.09, 0.8)))
    for side in (-1, 1):
        glb.place(arm, [0.24 * side, 0.75, 0])
        glb.place(leg, [0.1 * side, 0, 0])
    return glb


def characters(folder: Path, glb: Glb, rng: Rng) -> dict[str, Any]:
    """Seven walking figures with skin, each with a modulated shadow of its own, among columns that mask the sun."""
    (folder / "figure.glb").write_bytes(figure(rng).encode())
    stone = [glb.material(rng, True) for _ in range(2)]
    pave(glb, stone[0], 8, 8)
    column = glb.mesh(lathe(lambda u, v: 0.3 + 0.02 * np.cos(10 * TAU * u), 4), (64, 8), stone[1])
    for x in range(-6, 7, 2):
        glb.place(column, [x, 0, -4])
    glb.doc["materials"][stone[1]]["doubleSided"] = True
    skin = {"skin": {"subsurface": {"radius": 0.012, "color": [0.48, 0.41, 0.28], "falloff": [1, 0.37, 0.3]}}}
    places = ((-0.75, 1.5), (0.7, 1.3), (0, 0.3), (-1.7, 0), (1.8, -0.2), (-0.9, -1.4), (1, -1.7))
    figures = {f"figure{i}": {"file": "figure.glb", "materials": skin, "position": moving(
        [x + rng.uniform(-0.1, 0.1), 0, z + rng.uniform(-0.1, 0.1)], [rng.uniform(-0.2, 0.2), 0, 0.15])}
        for i, (x, z) in enumerate(places)}
    light = {"shadow_mode": "modulate", "mod_shadow_color": [0.3, 0.32, 0.4],
             "direction": moving([rng.uniform(0.5, 0.7), -0.9, rng.uniform(-0.7, -0.5)], [0.1, 0, 0.05])}
    return {"camera": {"position": moving([rng.uniform(-0.2, 0.2), 1.9, 3.6], [0.2, 0, 0]), "target": [0, 0.95, 0],
                       "fov": 36}, "objects": figures, "lights": {"sun": sun(rng) | light}}


def yardstick_scene(bench: Bench, name: str) -> Path:
    """Writes the scene and its GLB, once in a run."""
    path = bench.folder / f"{name}.json"
    if path not in bench.written:
        builders: dict[str, Callable[[Glb, Rng], dict[str, Any]]] = {
            "courtyard": courtyard, "dense": dense, "lamps": lamps, "prop": prop,
            "staircase": partial(staircase, bench.corpus), "characters": partial(characters, bench.folder)}
        glb = Glb()
        bench.scene(name, {
            "output": {"size": [1920, 1080], "antialias": "none", "tonemap": "neutral"},
            "sky": {"zenith": [0.25, 0.33, 0.5], "ground": [0.1, 0.09, 0.08], "ambient_occlusion": False},
            "objects": {name: {"file": f"{name}.glb"}}}, builders[name](glb, bench.rng()))
        path.with_suffix(".glb").write_bytes(glb.encode())
    return path
