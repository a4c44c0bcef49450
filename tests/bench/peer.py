"""A renderer on OpenGL for the yardstick's scenes, which records each frame's calls ahead of time."""
import ctypes as c
import itertools
import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from gltf_reader import Gltf
from opengl import (COLOR_BIT, CULL_FACE, DEPTH32F, DEPTH_BIT, DEPTH_TEST, FLOAT, FRAMEBUFFER, LEQUAL, MAG_FILTER,
                    MIN_FILTER, NEAREST, RGB10_A2, RGBA, RGBA8, SRGB8_ALPHA8, STRIP, TRIANGLES, TRILINEAR, UBYTE, UINT,
                    UNIFORM_BUFFER, Array, Call, at_time, box_to_clip, buffer, corners, create, floats, framebuffer, gl,
                    look, outside, perspective, shadow_map, texture)

MAPS = ("BASE_MAP", "NORMAL_MAP", "METAL_MAP")
SHADERS = Path(__file__).with_name("llvmpipe.glsl").read_text()
TO_TEXTURE = np.array([[.5, 0, 0, .5], [0, .5, 0, .5], [0, 0, .5, .5], [0, 0, 0, 1]])


@dataclass
class Draw:
    arrays: int
    count: int
    matrix: Array
    bounds: Array
    material: dict[str, Any]
    maps: dict[str, int]


class Peer:
    depth_layout = DEPTH32F
    always_tiled = False

    def __init__(self, path: Path, normal_maps: bool) -> None:
        self.normal_maps = normal_maps
        self.scene = json.loads(path.read_text())
        self.width, self.height = self.scene["output"]["size"]
        self.lights = sorted(self.scene["lights"].values(), key=lambda light: light["type"] == "point")
        self.programs: dict[tuple[str, ...], int] = {}
        files = {item["file"] for item in self.scene["objects"].values()}
        self.models = {name: self.upload(Gltf(path.parent / name)) for name in sorted(files)}
        self.draws = [draw for model in self.models.values() for draw in model]
        self.shadow_targets = []
        for i, light in enumerate(x for x in self.lights if x["type"] != "point"):
            depth = shadow_map(light["shadow_resolution"], light["shadow_resolution"])
            gl.glBindTextureUnit(3 + i, depth)
            self.shadow_targets.append(framebuffer([], depth))
        self.color, *self.gbuffer = map(self.screen_texture, (RGBA8, RGBA8, RGB10_A2, self.depth_layout))
        self.targets = {"forward": framebuffer([self.color], self.gbuffer[2]), "resolve": framebuffer([self.color], 0),
                        "depth": framebuffer([], self.gbuffer[2]),
                        "gbuffer": framebuffer(self.gbuffer[:2], self.gbuffer[2])}
        gl.glDepthFunc(LEQUAL)

    def screen_texture(self, layout: int) -> int:
        return texture(layout, self.width, self.height, {MIN_FILTER: NEAREST, MAG_FILTER: NEAREST})

    def upload(self, gltf: Gltf) -> list[Draw]:
        draws = []
        meshes: dict[tuple[int, int], tuple[int, int, Array]] = {}
        textures: dict[int, int] = {}
        for instance in gltf.instances():
            attributes = instance.primitive["attributes"]
            if instance.key not in meshes:
                arrays = create(gl.glCreateVertexArrays)
                vertices, indices = gltf.triangles(instance.primitive)
                for slot, name in enumerate(("POSITION", "NORMAL", "TEXCOORD_0", "TANGENT")):
                    if (data := vertices.get(name)) is not None:
                        gl.glVertexArrayVertexBuffer(arrays, slot, buffer(floats(data)), c.c_long(0), 4 * data.shape[1])
                        gl.glVertexArrayAttribFormat(arrays, slot, data.shape[1], FLOAT, 0, 0)
                        gl.glEnableVertexArrayAttrib(arrays, slot)
                gl.glVertexArrayElementBuffer(arrays, buffer(indices.tobytes()))
                points = vertices["POSITION"]
                meshes[instance.key] = arrays, len(indices), corners(points.min(0), points.max(0))
            material = gltf.doc["materials"][instance.primitive["material"]]
            material = material | material.get("pbrMetallicRoughness", {})
            maps, bumpy = {}, self.normal_maps and "TANGENT" in attributes
            for define, key in zip(MAPS, ("baseColorTexture", "normalTexture", "metallicRoughnessTexture")):
                if key not in material or (define == "NORMAL_MAP" and not bumpy):
                    continue
                index = material[key]["index"]
                if index not in textures:
                    pixels = gltf.texture(index)
                    h, w = pixels.shape[:2]
                    textures[index] = texture(SRGB8_ALPHA8 if define == "BASE_MAP" else RGBA8, w, h,
                                              {MIN_FILTER: TRILINEAR}, max(w, h).bit_length())
                    gl.glTextureSubImage2D(textures[index], 0, 0, 0, w, h, RGBA, UBYTE, pixels.tobytes())
                    gl.glGenerateTextureMipmap(textures[index])
                maps[define] = textures[index]
            arrays, count, box = meshes[instance.key]
            draws.append(Draw(arrays, count, instance.matrix, box @ instance.matrix.T, material, maps))
        return draws

    def program(self, *defines: str) -> int:
        if defines not in self.programs:
            shadowed = "+".join(f"{'spot' if x['type'] == 'spot' else 'sun'}(s, lights[{i}], shadow_maps[{i}])"
                                for i, x in enumerate(self.lights) if x["type"] != "point")
            lamps = ["LAMPS"] * (len(self.lights) > len(self.shadow_targets))
            program = self.programs[defines] = gl.glCreateProgram()
            for stage, name in ((0x8B31, "VERTEX"), (0x8B30, "FRAGMENT")):
                head = "".join(f"#define {d}\n" for d in (name, *defines, *lamps, f"SHADOWED_LIGHTS {shadowed}"))
                source = f"#version 450\n{head}{SHADERS}".encode()
                shader = gl.glCreateShader(stage)
                gl.glShaderSource(shader, 1, c.byref(c.c_char_p(source)), None)
                gl.glCompileShader(shader)
                gl.glAttachShader(program, shader)
            gl.glLinkProgram(program)
            linked = c.c_int()
            gl.glGetProgramiv(program, 0x8B82, c.byref(linked))
            if not linked:
                raise SystemExit(f"llvmpipe.py: the program {defines} does not link; MESA_GLSL=errors says why")
        return self.programs[defines]

    def uniform(self, program: int, name: str, setter: Any, *values: Any) -> list[Call]:
        location = gl.glGetUniformLocation(program, name.encode())
        return [(setter, location, *values)] if location >= 0 else []

    def lamp_list(self, program: int, lamps: list[int]) -> list[Call]:
        return (self.uniform(program, "lamp_count", gl.glUniform1i, len(lamps))
                + self.uniform(program, "lamp_list", gl.glUniform1iv, len(lamps), np.array(lamps, "i4").tobytes()))

    def draw_program(self, draw: Draw, *defines: str) -> tuple[int, list[Call]]:
        """The program for a mesh, and the calls that make it ready."""
        program = self.program(*defines)
        return program, [(gl.glUseProgram, program)]

    def tile_program(self, planes: Array) -> tuple[int, list[Call]]:
        """The same for the part of the G-buffer inside four planes."""
        program = self.program("RESOLVE")
        return program, [(gl.glUseProgram, program)]

    def geometry(self, kind: str, draws: list[Draw], to_clip: Array, lamps: dict[int, Array]) -> list[Call]:
        """The calls that draw what to_clip sees, front to back."""
        calls: list[Call] = []
        for draw in sorted(draws, key=lambda d: d.bounds.mean(0) @ to_clip[2]):
            if outside(draw.bounds @ to_clip.T):
                continue
            m, masked = draw.material, draw.material.get("alphaMode") == "MASK"
            maps = [k for k in draw.maps if kind != "DEPTH" or (masked and k == "BASE_MAP")]
            p, ready = self.draw_program(draw, kind, *maps, *["MASK"] * masked)
            calls += [*ready, (gl.glDisable if m.get("doubleSided") else gl.glEnable, CULL_FACE)]
            calls += [(gl.glBindTextureUnit, MAPS.index(k), draw.maps[k]) for k in maps]
            calls += self.uniform(p, "to_clip", gl.glUniformMatrix4fv, 1, 1, floats(to_clip @ draw.matrix))
            calls += self.uniform(p, "to_world", gl.glUniformMatrix4fv, 1, 1, floats(draw.matrix))
            calls += self.uniform(p, "base_color", gl.glUniform4fv, 1, floats(m.get("baseColorFactor", [1] * 4)))
            calls += self.uniform(p, "metal_rough", gl.glUniform2fv, 1,
                                  floats([m.get("metallicFactor", 1), m.get("roughnessFactor", 1)]))
            low, high = draw.bounds.min(0)[:3], draw.bounds.max(0)[:3]
            calls += self.lamp_list(p, [i for i, ball in lamps.items()
                                        if np.linalg.norm(ball[:3].clip(low, high) - ball[:3]) < ball[3]])
            calls += [(gl.glBindVertexArray, draw.arrays), (gl.glDrawElements, TRIANGLES, draw.count, UINT, None)]
        return calls

    def resolve(self, to_clip: Array, lamps: dict[int, Array]) -> list[Call]:
        """The calls that light the G-buffer: by screen tiles where there are lamps to cull."""
        calls: list[Call] = [(gl.glBindFramebuffer, FRAMEBUFFER, self.targets["resolve"])]
        bound: list[Call] = []
        calls += [(gl.glBindTextureUnit, i, t) for i, t in enumerate(self.gbuffer)]
        size, step = np.array([self.width, self.height]), 128 if lamps or self.always_tiled else 1 << 15
        for corner in itertools.product(*(range(0, n, step) for n in size)):
            low, high = np.array(corner) / size * 2 - 1, np.minimum(np.array(corner) + step, size) / size * 2 - 1
            planes = np.r_[to_clip[:2] - np.outer(low, to_clip[3]), np.outer(high, to_clip[3]) - to_clip[:2]]
            planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
            p, ready = self.tile_program(planes)
            calls += ready if ready != bound else []
            bound = ready
            calls += self.lamp_list(p, [i for i, ball in lamps.items() if (planes @ [*ball[:3], 1] > -ball[3]).all()])
            calls += self.uniform(p, "rectangle", gl.glUniform4fv, 1, floats([*low, *high]))
            calls.append((gl.glDrawArrays, STRIP, 0, 4))
        return calls

    def place_lights(self, t: float) -> tuple[list[Call], bytes, dict[int, Array]]:
        """The calls that draw the shadow maps, the shader's array of lights, and the spheres of the lamps."""
        calls: list[Call] = []
        block, lamps = b"", {}
        for i, light in enumerate(self.lights):
            ball = np.array([*at_time(light.get("position", [0, 0, 0]), t), light.get("radius", 0)])
            direction = at_time(light.get("direction", [0, -1, 0]), t)
            direction /= np.linalg.norm(direction)
            size, to_light, texel, cone = light.get("shadow_resolution", 0), np.eye(4), 0.0, [0, 0]
            if light["type"] == "directional":
                view = look(ball[:3], direction)
                points = (np.concatenate([d.bounds for d in self.draws]) @ view.T)[:, :3]
                to_light = box_to_clip(points.min(0) - 0.2, points.max(0) + 0.2) @ view
                texel = np.ptp(points[:, :2], axis=0).max() / size
            elif light["type"] == "spot":
                to_light = perspective(2 * light["outer_angle"], 1, 0.1, ball[3]) @ look(ball[:3], direction)
                texel = 2 * np.tan(np.radians(light["outer_angle"])) / size
                inner, outer = np.cos(np.radians([light["inner_angle"], light["outer_angle"]]))
                cone = [1 / (inner - outer), outer / (outer - inner)]
            if light["type"] == "point":
                lamps[i] = ball
            else:
                calls += [(gl.glBindFramebuffer, FRAMEBUFFER, self.shadow_targets[i]),
                          (gl.glViewport, 0, 0, size, size), (gl.glClear, DEPTH_BIT)]
                calls += self.geometry("DEPTH", self.draws, to_light, {})
            color = np.array(light.get("color", [1, 1, 1])) * light["intensity"]
            block += floats((TO_TEXTURE @ to_light).T) + floats([*ball, *direction, texel, *color, size, *cone, 0, 0])
        return calls, block, lamps

    def record(self, design: str, t: float) -> list[Call]:
        """Every call of the frame at time t."""
        camera, sky = self.scene["camera"], self.scene["sky"]
        eye = at_time(camera["position"], t)
        to_clip = (perspective(camera["fov"], self.width / self.height, 0.1, 200)
                   @ look(eye, at_time(camera["target"], t) - eye))
        shadows, block, lamps = self.place_lights(t)
        from_window = np.array([[2 / self.width, 0, 0, -1], [0, 2 / self.height, 0, -1], [0, 0, 2, -1], [0, 0, 0, 1]])
        block = (floats((np.linalg.inv(to_clip) @ from_window).T)
                 + floats([*eye, 0, *sky["zenith"], 0, *sky["ground"], 0]) + block.ljust(128 * 128, b"\0"))
        # The forward designs clear to a flat sky, which is less work than the gradient.
        gl.glClearColor(*map(c.c_float, (0.4, 0.44, 0.52, 1)))
        return [(gl.glEnable, DEPTH_TEST), *shadows, (gl.glBindBufferBase, UNIFORM_BUFFER, 0, buffer(block)),
                (gl.glViewport, 0, 0, self.width, self.height), *self.shade(design, to_clip, lamps)]

    def shade(self, design: str, to_clip: Array, lamps: dict[int, Array]) -> list[Call]:
        calls: list[Call] = []
        if design == "deferred":
            calls += [(gl.glBindFramebuffer, FRAMEBUFFER, self.targets["gbuffer"]), (gl.glClear, DEPTH_BIT)]
            return calls + self.geometry("GBUFFER", self.draws, to_clip, {}) + self.resolve(to_clip, lamps)
        calls += [(gl.glBindFramebuffer, FRAMEBUFFER, self.targets["forward"]), (gl.glClear, DEPTH_BIT | COLOR_BIT)]
        if design == "prepass":
            calls += [(gl.glBindFramebuffer, FRAMEBUFFER, self.targets["depth"]),
                      *self.geometry("DEPTH", self.draws, to_clip, {}),
                      (gl.glBindFramebuffer, FRAMEBUFFER, self.targets["forward"])]
        return calls + self.geometry("FORWARD", self.draws, to_clip, lamps)

    def run(self, calls: list[Call]) -> float:
        start = time.perf_counter()
        for function, *arguments in calls:
            function(*arguments)
        gl.glFinish()
        return (time.perf_counter() - start) * 1000

    def save(self, path: Path) -> None:
        pixels = c.create_string_buffer(self.width * self.height * 4)
        gl.glReadPixels(0, 0, self.width, self.height, RGBA, UBYTE, pixels)
        Image.frombytes("RGBA", (self.width, self.height), pixels.raw, "raw", "RGBA", 0, -1).convert("RGB").save(path)
