"""Scenes that strain one thing each, for ombra alone."""
import math
from pathlib import Path

import numpy as np

from glb import TAU, Glb, lathe
from harness import Bench, Settings
from mesh_files import write_model
from yardstick_scenes import moving, yardstick_scene

FULL_HD = {"output": {"size": [1920, 1080], "antialias": "none"},
           "sky": {"color": [0.3, 0.35, 0.45], "ambient_occlusion": False}}
SUN = {"lights": {"sun": {"direction": [-1, -2, -1], "intensity": 3}}}
HEAD_ON = {"camera": {"position": [0, 0, 4], "target": [0, 0, 0]}}
SHAPES = ("box", "sphere", "capsule", "cylinder", "torus")


def crowd(bench: Bench, count: int, move: bool) -> Path:
    """Shapes on a square floor, all in view."""
    rng, side = bench.rng(), math.ceil(count ** 0.5)
    objects: Settings = {"floor": {"shape": "plane", "size": [3 * side, 3 * side]}}
    for i, turn in enumerate(rng.uniform(0, 90, count).round(1).tolist()):
        at = [1.5 * (i % side - side / 2), 0.5, 1.5 * (i // side - side / 2)]
        objects[f"shape{i}"] = {"shape": SHAPES[i % 5], "size": [0.8, 1, 0.8], "segments": 16, "rotation": [0, turn, 0],
                                "position": moving(at, [0.2, 0, 0]) if move else at}
        if SHAPES[i % 5] == "box":
            del objects[f"shape{i}"]["segments"]
    camera = {"position": moving([0, 1.2 * side, 1.3 * side], [1, 0, 0]), "target": [0, 0, 0.1 * side]}
    return bench.scene(f"crowd-{count}{'-moving' * move}", FULL_HD, SUN, {"objects": objects, "camera": camera})


def many_lamps(bench: Bench, count: int, kind: Settings, name: str) -> Path:
    """The yardstick's night scene, with other lamps."""
    rng = bench.rng()
    lamps: Settings = {f"lamp{i}": None for i in range(count, 64)}
    for i in range(count):
        at = [rng.uniform(-13, 13), 2.5, rng.uniform(-13, 11)]
        lamps[f"lamp{i}"] = {"type": "point", "intensity": 300 / count, "color": rng.uniform(0.1, 1, 3).tolist(),
                             "radius": 5, "position": moving(at, [0.3, 0, 0.3]), "cast_shadows": True} | kind
    return bench.variant(yardstick_scene(bench, "lamps"), f"{count}-{name}", {"lights": lamps})


def slivers(bench: Bench, count: int) -> Path:
    """Triangles that cross the whole picture at every angle, and are under a pixel wide."""
    rng = bench.rng()
    angle = rng.uniform(0, TAU, count)
    along = np.stack([np.cos(angle), np.sin(angle), 0 * angle], 1)
    middle = rng.uniform(-1, 1, (count, 3)) * [2, 1, 0.3]
    ends = [middle - 3 * along, middle + 3 * along, middle + 3 * along + 0.002 * np.cross([0, 0, 1], along)]
    points = np.stack(ends, 1).reshape(-1, 3).astype("<f4")
    model = write_model(bench.folder / "slivers.ply", points, np.arange(3 * count).reshape(-1, 3))
    return bench.scene("slivers", FULL_HD, SUN, HEAD_ON, {"objects": {"slivers": {"file": model.name}}})


def sheets(bench: Bench, count: int, material: Settings, name: str) -> Path:
    """Planes that each fill the picture, listed from back to front."""
    objects = {f"sheet{i}": {"shape": "plane", "size": [9, 6], "rotation": [90, 0, 0], "material": "sheet",
                             "position": [0, 0, i / count - 1]} for i in range(count)}
    return bench.scene(f"sheets-{name}", FULL_HD, SUN, HEAD_ON, {"objects": objects, "materials": {"sheet": material}})


def bending_tube(bench: Bench, triangles: int) -> Path:
    """A glTF skin of two joints, with a clip that bends it."""
    glb, side = Glb(), round((triangles / 2) ** 0.5)
    mesh = glb.mesh(lathe(lambda u, v: 0.3 + 0.02 * np.sin(40 * v), 2), (side, side), glb.material(bench.rng(), False))
    upper = np.linspace(0, 1, side + 1).repeat(side + 1)
    joints = np.tile(np.array([0, 1, 0, 0], "u1"), len(upper)).tobytes()
    glb.doc["meshes"][mesh]["primitives"][0]["attributes"] |= {
        "WEIGHTS_0": glb.accessor(np.stack([1 - upper, upper, 0 * upper, 0 * upper], 1)),
        "JOINTS_0": glb.add("accessors", {"bufferView": glb.view(joints), "componentType": 5121, "type": "VEC4",
                                          "count": len(upper)})}
    glb.doc["nodes"] = [{"mesh": mesh, "skin": glb.add("skins", {"joints": [1, 2]})}, {}, {}]
    times = glb.accessor(np.array([[0], [2]]))
    glb.doc["accessors"][times]["type"] = "SCALAR"
    sampler = {"input": times, "output": glb.accessor(np.array([[0, 0, 0, 1], [0, 0, 0.6, 0.8]]))}
    glb.add("animations", {"samplers": [sampler],
                           "channels": [{"sampler": 0, "target": {"node": 2, "path": "rotation"}}]})
    path = bench.folder / f"tube-{triangles}.glb"
    path.write_bytes(glb.encode())
    return path


def write_sky(path: Path, width: int, rng: np.random.Generator) -> Path:
    """A Radiance picture with run-length headers, as cameras' are: a noisy gradient and a sun."""
    height = width // 2
    rgbe = np.empty((height, 4, width), "u1")
    rgbe[:, :3] = np.linspace(230, 60, height)[:, None, None] + rng.uniform(0, 20, (height, 3, width))
    rgbe[:, 3] = 127
    rgbe[height // 4:height // 4 + height // 64, 3, :width // 128] = 138
    runs = np.insert(rgbe.reshape(height, -1, 128), 0, 128, axis=2).reshape(height, -1)
    rows = np.hstack([np.tile(np.array([2, 2, width >> 8, width & 255], "u1"), (height, 1)), runs])
    path.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % (height, width) + rows.tobytes())
    return path
