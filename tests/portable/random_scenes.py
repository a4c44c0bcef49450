#!/usr/bin/env python3
"""Seeded scenes that mix every feature. Usage: random_scenes.py FOLDER COUNT [FIRST_SEED]"""
import json
import random
import struct
import sys
from pathlib import Path
from typing import Any

Settings = dict[str, Any]

SAMPLES = Path(__file__).resolve().parent.parent / "fuzz/seeds"
MODELS = [str(SAMPLES / name) for name in ("gltf/rigged.glb", "ply/big.ply", "stl/binary.stl", "obj/concave.obj")]
TEXTURES = [str(SAMPLES / name) for name in ("png/rgba.png", "png/palette.png", "png/grey16-interlaced.png",
                                             "jpeg/progressive.jpg", "jpeg/subsampled.jpg")]
SHAPES = ["plane", "box", "sphere", "cylinder", "capsule", "torus"]
MAPS = ["base_color", "emissive", "normal", "metallic_roughness", "occlusion", "specular"]
FILTERS = ["pcf", "hard", "vsm", "pcss"]
MATERIAL_COUNT = 6


class Generator(random.Random):
    def number(self, low: float = 0, high: float = 1) -> float:
        return round(self.uniform(low, high), 3)

    def vector(self, low: float = 0, high: float = 1) -> list[float]:
        return [self.number(low, high) for _ in range(3)]

    def place(self, low_y: float, high_y: float) -> list[float]:
        return [self.number(-2.5, 2.5), self.number(low_y, high_y), self.number(-2.5, 2.5)]

    def switch(self) -> bool:
        return self.random() < 0.5

    def some(self, chance: float, **settings: Any) -> Settings:
        """Each of the settings, with that chance."""
        return {name: value for name, value in settings.items() if self.random() < chance}

    def material(self) -> Settings:
        kind: Settings = self.choice([
            {}, {}, {"opacity": self.number(0.1, 0.9)},
            {"alpha_mode": "mask", "base_color_map": TEXTURES[0], "alpha_cutoff": self.number(0.5, 0.9)},
            {"subsurface": {"radius": self.number(0.01, 0.3)}},
            {"transmission": self.number(0.5), **self.some(0.7, thickness=self.number(), ior=self.number(1, 2),
                                                           attenuation_color=self.vector(), attenuation_distance=1)}])
        return {"base_color": self.vector(),
                **self.some(0.5, metallic=self.number(), roughness=self.number(), double_sided=True,
                            uv_scale=self.number(0.2, 9), uv_offset=self.vector()[:2]),
                **self.some(0.15, specular=self.number(), emissive=self.vector(0, 2), clearcoat=self.number(),
                            sheen_color=self.vector(), sheen_roughness=self.number(), specular_color=self.vector()),
                **self.some(0.15, **{f"{name}_map": self.choice(TEXTURES) for name in MAPS}),
                **self.some(0.06, unlit=True, edges=True), **kind}

    def thing(self, earlier: list[str]) -> Settings:
        thing: Settings = {"position": self.place(0.2, 1.5), "rotation": self.vector(-180, 180),
                           **self.some(0.3, scale=[self.number(0.4, 1.5) * self.choice([1, 1, -1]), 1, 1]),
                           **self.some(0.15, cast_shadows=False, inset_shadow=True, translucent_shadow=False,
                                       light_environment=True)}
        if self.random() < 0.25:
            thing["file"] = self.choice(MODELS)
        else:
            thing |= {"shape": self.choice(SHAPES), "size": self.number(0.4, 2), "segments": self.choice([8, 24, 64])}
        if thing.get("file") == MODELS[0]:
            thing["animation"] = {"speed": self.number(0.2, 2)}
        else:
            thing["material"] = f"m{self.randrange(MATERIAL_COUNT)}"
        if self.switch():
            thing["position"] = {"keys": [[0, thing["position"]], [1, self.place(0.2, 1.5)]]}
        if earlier:
            thing |= self.some(0.15, parent=self.choice(earlier), shadow_parent=self.choice(earlier))
        return thing

    def light(self) -> Settings:
        light: Settings = {
            "type": self.choice(["directional", "point", "spot"]), "color": self.vector(0.3),
            "mobility": self.choice(["movable", "stationary", "static"]),
            "shadow_mode": self.choice(["normal", "normal", "modulate", "modulate_better"]),
            "shadow_resolution": self.choice([64, 300, 1024]), "mod_shadow_color": self.vector(0, 0.5),
            **self.some(0.2, shadow_amount=self.number(), shadow_technique="volume", translucent_shadows=False,
                        mod_shadow_fadeout_time=self.number(0.05, 0.3), source_size=self.number(0.05, 3)),
            **self.some(0.1, cast_shadows=False)}
        if light["type"] != "point":
            light["direction"] = [self.number(-1, 1), self.number(-2, -0.3), self.number(-1, 1)]
        if light["type"] == "directional":
            return light | {"intensity": self.number(0.5, 3), **self.some(0.4, cascades=self.randint(1, 4))}
        if light["type"] == "spot":
            light |= {"inner_angle": self.number(0, 30), "outer_angle": self.number(30, 85)}
        light |= {"position": self.place(0.5, 4), "intensity": self.number(5, 30), "radius": self.number(4, 15),
                  "shadow_falloff_exponent": self.number(0.5, 3)}
        if light["mobility"] == "movable" and self.switch():
            light["position"] = {"keys": [[0, light["position"]], [1, self.place(0.5, 4)]]}
        return light

    def sky(self) -> Settings:
        source: Settings = self.choice([{"color": self.vector(0, 0.6)}, {"image": "sky.pfm", "intensity": 0.5},
                                        {"zenith": self.vector(), "ground": self.vector(0, 0.3)}])
        return source | self.some(0.4, rotation=self.number(0, 360), mobility="stationary", ambient_occlusion=False,
                                  occlusion_radius=self.number(0.1, 1), occlusion_tint=self.vector(0, 0.3),
                                  min_occlusion=self.number(0, 0.5))

    def scene(self, seed: int) -> Settings:
        objects: Settings = {}
        for i in range(self.randint(4, 9)):
            objects[f"o{i}"] = self.thing(list(objects))
        objects["floor"] = {"shape": "plane", "size": self.choice([8, 200]),
                            "material": self.choice(["m0", "plain", "plain", "catcher"])}
        lens: Settings = self.choice([{"fov": self.number(30, 100)}, {}, {"ortho_height": self.number(4, 9)}])
        return {
            "output": {"size": [self.randint(130, 200), self.randint(70, 140)],
                       "antialias": self.choice(["edges", "edges", "none", "full"]),
                       "tonemap": self.choice(["neutral", "aces", "none"]),
                       "background": self.choice(["sky", "sky", "transparent", self.vector()])},
            "camera": {"position": [self.number(-5, 5), self.number(1, 4), self.number(2, 7)], "target": [0, 0.5, 0],
                       **lens, **self.some(0.2, near=self.number(0.5, 3))},
            "exposure": self.some(0.4, value=self.choice(["auto", self.number(0.5, 2)]),
                                  pre_exposure=self.number(0.05, 2), double_pre_exposure_bug=True),
            "sky": self.sky(),
            "shadows": {"filter": FILTERS[seed % len(FILTERS)], "min_resolution": self.choice([1, 4]),
                        "fade_resolution": self.choice([8, 24]), "texels_per_pixel": self.number(1, 6),
                        "max_resolution": self.choice([32, 256, 256]), **self.some(0.1, per_object=False)},
            "materials": {"plain": {}, "catcher": {"shadow_catcher": True},
                          **{f"m{i}": self.material() for i in range(MATERIAL_COUNT)}},
            "objects": objects,
            "lights": {f"l{i}": self.light() for i in range(self.randint(1, 4))},
            "shots": {"first": {"time": self.number(0, 0.5)},
                      "second": {"set": {"objects.floor.position": [0, -0.2, 0], "sky.intensity": 0.7}}}}


def write_scenes(folder: Path, count: int, first_seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    generator = Generator(0)
    radiances = [200.0 if i // 3 == 1500 else generator.number() for i in range(64 * 32 * 3)]  # noise, and a sun
    (folder / "sky.pfm").write_bytes(b"PF\n64 32\n-1.0\n" + struct.pack(f"<{len(radiances)}f", *radiances))
    for seed in range(first_seed, first_seed + count):
        (folder / f"seed-{seed}.json").write_text(json.dumps(Generator(seed).scene(seed), indent=1))


if __name__ == "__main__":
    write_scenes(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 0)
