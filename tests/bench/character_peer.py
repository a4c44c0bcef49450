"""The peer with moving figures: a modulated shadow for each, and separable scattering on their skin.

Shadows are applied while a surface is shaded, so there is no pass for them, and each mesh or tile gets a program
for just the shadows that reach it. Only skin goes through float buffers, and a stencil keeps the blur to its pixels.
"""
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from opengl import (ALWAYS, COLOR, COLOR_BIT, DEPTH24_STENCIL8, DEPTH_BIT, DEPTH_STENCIL_ATTACHMENT, DEPTH_TEST, EQUAL,
                    FRAMEBUFFER, KEEP, REPLACE, RGBA8, RGBA16F, SCISSOR_TEST, STENCIL_BIT, STENCIL_TEST, STRIP, Array,
                    Call, at_time, box_to_clip, corners, floats, framebuffer, gl, look, outside, shadow_map)
from peer import TO_TEXTURE, Draw, Peer

FIRST_GROUP_UNIT = 11
TEXELS_PER_PIXEL, LARGEST_MAP, MARGIN = 1.27324, 2048, 4
TAPS = 5  # on each side: the fewest that Jimenez et al. offer, and no more than ombra takes


@dataclass
class Group:
    """A figure's shadow in one frame."""
    light: int  # its place in the shader's array
    depth_map: int
    to_light: Array
    volume: Array  # the corners of what it can darken


@cache
def group_map(_figure: int, width: int, height: int) -> tuple[int, int]:
    depth = shadow_map(width, height)
    return depth, framebuffer([], depth)


def vec3(values: Any) -> str:
    return f"vec3({', '.join(f'{x:f}' for x in values)})"


def kernel(falloff: list[float]) -> str:
    """The sum of taps for d'Eon and Luebke's profile of skin, over a radius that stands for 3 mm of it."""
    x, offsets = (np.arange(256) + 0.5) / 256, np.linspace(0, 1, TAPS + 1) ** 1.5
    weight, variance = np.array([[0.1, 0.118, 0.113, 0.358, 0.078], [0.0484, 0.187, 0.567, 1.99, 7.41]])
    mm = 3 * x[:, None, None] / np.array(falloff)[:, None]
    profile = (weight / variance ** 0.5 * np.exp(-mm ** 2 / (2 * variance))).sum(2)
    shares = np.array([np.interp(x, offsets, tap) for tap in np.eye(TAPS + 1)]) @ profile / (2 * profile.sum(0))
    return " + ".join(f"{vec3(share)} * taps(centre, pixel, {offset:f} * radius_px)"
                      for offset, share in zip(offsets[1:], shares[1:]))


class CharacterPeer(Peer):
    depth_layout = DEPTH24_STENCIL8
    always_tiled = True

    def __init__(self, path: Path, normal_maps: bool, scattering: bool) -> None:
        super().__init__(path, normal_maps)
        self.figures = [item for item in self.scene["objects"].values() if "position" in item]
        self.body = self.models.pop(self.figures[0]["file"])
        self.draws = [draw for model in self.models.values() for draw in model]
        self.moved: list[Draw] = []
        self.groups: list[Group] = []
        self.skin = self.figures[0]["materials"]["skin"]["subsurface"] | ({} if scattering else {"color": [0, 0, 0]})
        self.focal_px = self.height / 2 / np.tan(np.radians(self.scene["camera"]["fov"]) / 2)
        self.diffuse, self.rest, self.tint, self.across = map(self.screen_texture, (RGBA16F, RGBA16F, RGBA8, RGBA16F))
        colors: dict[str, list[int]] = {
            "forward": [self.color], "resolve": [self.color], "depth": [], "gbuffer": self.gbuffer[:2],
            "skin": [self.diffuse, self.rest, self.tint], "across": [self.across]}
        self.targets = {name: framebuffer(textures, self.gbuffer[2], DEPTH_STENCIL_ATTACHMENT)
                        for name, textures in colors.items()}
        gl.glStencilOp(KEEP, KEEP, REPLACE)

    def place_lights(self, t: float) -> tuple[list[Call], bytes, dict[int, Array]]:
        calls, block, lamps = super().place_lights(t)
        sun, eye = self.lights[0], at_time(self.scene["camera"]["position"], t)
        direction = at_time(sun["direction"], t)
        view = look(np.zeros(3), direction)
        self.moved, self.groups = [], []
        for index, figure in enumerate(self.figures):
            move = np.eye(4)
            move[:3, 3] = at_time(figure["position"], t)
            parts = [replace(d, matrix=move @ d.matrix, bounds=d.bounds @ move.T) for d in self.body]
            points = np.concatenate([part.bounds for part in parts])
            # The map is sized from the group's sphere, and cropped to its box.
            low, high = points.min(0)[:3], points.max(0)[:3]
            asked = TEXELS_PER_PIXEL * (high - low).max() / 2 * self.focal_px / np.linalg.norm((low + high) / 2 - eye)
            side = min(2 ** np.ceil(np.log2(asked)), LARGEST_MAP) - 2 * MARGIN
            reach = high[1] * np.linalg.norm(direction) / -direction[1]  # down to the floor
            low, high = (points @ view.T).min(0)[:3], (points @ view.T).max(0)[:3]
            texel = (high - low)[:2].max() / side
            size = np.ceil((high - low)[:2] / texel).astype(int) + 2 * MARGIN
            low, high = low - [MARGIN * texel, MARGIN * texel, reach], high + [0, 0, 0.01]
            high[:2] = low[:2] + size * texel
            to_light = box_to_clip(low, high) @ view
            depth, target = group_map(index, *size.tolist())
            calls += [(gl.glBindFramebuffer, FRAMEBUFFER, target), (gl.glViewport, 0, 0, *size.tolist()),
                      (gl.glClear, DEPTH_BIT), *self.geometry("DEPTH", parts, to_light, {})]
            block += floats((TO_TEXTURE @ to_light).T)
            block += floats([*[0] * 7, texel, *sun["mod_shadow_color"], 0, *size, 0, 0])
            self.groups.append(Group(len(self.lights) + index, depth, to_light, corners(low, high) @ view))
            self.moved += parts
        return calls, block, lamps

    def shadowed_program(self, groups: list[Group], *defines: str) -> tuple[int, list[Call]]:
        product = "*".join(f"modulated(s, lights[group_list[{i}]], group_maps[{i}])" for i in range(len(groups)))
        program = self.program(*defines, *[f"MODULATED {product}"] * bool(groups))
        lights = np.array([group.light for group in groups], "i4").tobytes()
        return program, [(gl.glUseProgram, program),
                         *((gl.glBindTextureUnit, FIRST_GROUP_UNIT + i, g.depth_map) for i, g in enumerate(groups)),
                         *self.uniform(program, "group_list", gl.glUniform1iv, len(groups), lights)]

    def draw_program(self, draw: Draw, *defines: str) -> tuple[int, list[Call]]:
        if defines[0] != "FORWARD":
            return super().draw_program(draw, *defines)
        skin = [f"SKIN {vec3(self.skin['color'])}"] * is_skin(draw)
        return self.shadowed_program([g for g in self.groups if not outside(draw.bounds @ g.to_light.T)],
                                     *defines, *skin)

    def tile_program(self, planes: Array) -> tuple[int, list[Call]]:
        return self.shadowed_program([g for g in self.groups if (g.volume @ planes.T > 0).any(0).all()], "RESOLVE")

    def bind(self, target: str) -> Call:
        return gl.glBindFramebuffer, FRAMEBUFFER, self.targets[target]

    def blur(self, target: str, sources: list[int], *defines: str) -> list[Call]:
        program = self.program(*defines, f"SCATTER_RADIUS {self.skin['radius']}", f"FOCAL_PX {self.focal_px}",
                               f"KERNEL {kernel(self.skin['falloff'])}")
        return [self.bind(target), (gl.glUseProgram, program),
                *((gl.glBindTextureUnit, i, source) for i, source in enumerate(sources)),
                *self.uniform(program, "rectangle", gl.glUniform4fv, 1, floats([-1, -1, 1, 1])),
                (gl.glDrawArrays, STRIP, 0, 4)]

    def scissor_around(self, draws: list[Draw], to_clip: Array) -> Call:
        clip = np.concatenate([draw.bounds for draw in draws]) @ to_clip.T
        size = np.array([self.width, self.height])
        pixels = ((clip[:, :2] / clip[:, 3:] + 1) / 2 * size).clip(0, size)
        low, high = pixels.min(0).astype(int), np.ceil(pixels.max(0)).astype(int)
        return gl.glScissor, *low.tolist(), *(high - low).tolist()

    def shade(self, design: str, to_clip: Array, lamps: dict[int, Array]) -> list[Call]:
        skin = [draw for draw in self.moved if is_skin(draw)]
        others = self.draws + [draw for draw in self.moved if not is_skin(draw)]
        calls: list[Call] = [self.bind("across"), (gl.glClearBufferfv, COLOR, 0, floats([0] * 4)), self.bind("skin"),
                             (gl.glClearBufferfv, COLOR, 0, floats([0] * 4)), (gl.glClear, DEPTH_BIT | STENCIL_BIT)]
        if design == "prepass":
            calls += [self.bind("depth"), *self.geometry("DEPTH", skin + others, to_clip, {}), self.bind("skin")]
        calls += [(gl.glEnable, STENCIL_TEST), (gl.glStencilFunc, ALWAYS, 1, 1),
                  *self.geometry("FORWARD", skin, to_clip, lamps), (gl.glStencilFunc, ALWAYS, 0, 1)]
        if design == "deferred":
            calls += [self.bind("gbuffer"), *self.geometry("GBUFFER", others, to_clip, {}), (gl.glDisable, DEPTH_TEST),
                      (gl.glStencilFunc, EQUAL, 0, 1), (gl.glStencilMask, 0), *self.resolve(to_clip, lamps)]
        else:
            calls += [self.bind("forward"), (gl.glClear, COLOR_BIT), *self.geometry("FORWARD", others, to_clip, lamps),
                      (gl.glDisable, DEPTH_TEST), (gl.glStencilMask, 0)]
        return calls + [
            (gl.glStencilFunc, EQUAL, 1, 1), (gl.glEnable, SCISSOR_TEST), self.scissor_around(skin, to_clip),
            *self.blur("across", [self.diffuse], "SCATTER ivec2(1, 0)"),
            *self.blur("forward", [self.across, self.rest, self.tint], "SCATTER ivec2(0, 1)", "COMPOSITE"),
            (gl.glDisable, SCISSOR_TEST), (gl.glDisable, STENCIL_TEST), (gl.glStencilMask, 255)]


def is_skin(draw: Draw) -> bool:
    return draw.material.get("name") == "skin"
