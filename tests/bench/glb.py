"""Write binary glTF, of surfaces given by formulas."""
import io
import json
import struct
from typing import Any, Callable

import numpy as np
from PIL import Image

Array = np.ndarray
Rng = np.random.Generator
Surface = Callable[[Array, Array], Array]
TAU = 2 * np.pi


def unit(v: Array) -> Array:
    return v / np.maximum(np.linalg.norm(v, axis=-1, keepdims=True), 1e-20)


class Glb:
    """Collects meshes, materials and nodes, and saves them as binary glTF."""

    def __init__(self) -> None:
        self.blob = bytearray()
        self.doc: dict[str, Any] = {"asset": {"version": "2.0"}}

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.doc.setdefault(kind, []).append(item)
        return len(self.doc[kind]) - 1

    def view(self, data: bytes) -> int:
        at = len(self.blob)
        self.blob += data + bytes(-len(data) % 4)
        return self.add("bufferViews", {"buffer": 0, "byteOffset": at, "byteLength": len(data)})

    def accessor(self, a: Array) -> int:
        item: dict[str, Any] = {"count": len(a)}
        if a.ndim == 1:
            a = a.astype("<u4")
            item |= {"componentType": 5125, "type": "SCALAR"}
        else:
            a = a.astype("<f4")
            item |= {"componentType": 5126, "type": f"VEC{a.shape[1]}",
                     "min": a.min(0).tolist(), "max": a.max(0).tolist()}
        return self.add("accessors", item | {"bufferView": self.view(a.tobytes())})

    def texture(self, rgb: Array) -> dict[str, int]:
        png = io.BytesIO()
        Image.fromarray((rgb.clip(0, 1) * 255 + 0.5).astype("u1")).save(png, "PNG", compress_level=3)
        image = self.add("images", {"bufferView": self.view(png.getvalue()), "mimeType": "image/png"})
        self.doc["samplers"] = [{"magFilter": 9729, "minFilter": 9987}]
        return {"index": self.add("textures", {"source": image, "sampler": 0})}

    def material(self, rng: Rng, textured: bool, bricks: bool = True) -> int:
        color = rng.uniform(0.45, 0.9, 3)
        pbr: dict[str, Any] = {"baseColorFactor": [*color, 1], "metallicFactor": 0,
                               "roughnessFactor": rng.uniform(0.3, 0.8)}
        item: dict[str, Any] = {"pbrMetallicRoughness": pbr}
        if textured:
            height = masonry(rng, 1024) if bricks else grain(rng, 1024)
            slope = [np.roll(height, 1, axis) - np.roll(height, -1, axis) for axis in (1, 0)]
            normal = unit(np.dstack([3 * slope[0], -3 * slope[1], np.ones_like(height)]))
            pbr["baseColorTexture"] = self.texture(np.dstack([0.45 + 0.5 * height] * 3) * [1, 0.96, 0.9])
            item["normalTexture"] = self.texture(normal * 0.5 + 0.5)
        return self.add("materials", item)

    def mesh(self, surface: Surface, cells: tuple[int, int], material: int, repeat: float = 1) -> int:
        """Tessellate surface(u, v) over the unit square; d/du x d/dv points outward."""
        nu, nv = cells
        u, v = (g.ravel() for g in np.meshgrid(np.linspace(0, 1, nu + 1), np.linspace(0, 1, nv + 1)))
        inner = v.clip(1e-3, 1 - 1e-3)  # poles have no tangent plane
        du = unit(surface(u + 1e-4, inner) - surface(u - 1e-4, inner))
        normal = unit(np.cross(du, surface(u, inner + 1e-4) - surface(u, inner - 1e-4)))
        a = (np.arange(nv)[:, None] * (nu + 1) + np.arange(nu)).ravel()
        indices = np.stack([a, a + 1, a + nu + 2, a, a + nu + 2, a + nu + 1], 1).ravel()
        attributes = {"POSITION": surface(u, v), "NORMAL": normal}
        if "normalTexture" in self.doc["materials"][material]:
            attributes |= {"TEXCOORD_0": np.stack([u, 1 - v], 1) * repeat, "TANGENT": np.c_[du, np.ones(len(u))]}
        primitive = {"attributes": {k: self.accessor(x) for k, x in attributes.items()},
                     "indices": self.accessor(indices), "material": material}
        return self.add("meshes", {"primitives": [primitive]})

    def place(self, mesh: int, at: list[float], turn: float = 0, scale: float = 1) -> None:
        self.add("nodes", {"mesh": mesh, "translation": [float(x) for x in at], "scale": [scale] * 3,
                           "rotation": [0, np.sin(turn / 2), 0, np.cos(turn / 2)]})

    def encode(self) -> bytes:
        self.doc |= {"scene": 0, "scenes": [{"nodes": list(range(len(self.doc["nodes"])))}],
                     "buffers": [{"byteLength": len(self.blob)}]}
        text = json.dumps(self.doc).encode()
        text += b" " * (-len(text) % 4)
        return (struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.blob), len(text), b"JSON")
                + text + struct.pack("<I4s", len(self.blob), b"BIN\0") + self.blob)


def grain(rng: Rng, size: int) -> Array:
    """A height field in 0..1 that tiles: filtered noise."""
    f = np.hypot(*np.meshgrid(np.fft.fftfreq(size, 1), np.fft.fftfreq(size, 1)))
    noise = np.fft.ifft2(np.fft.fft2(rng.normal(size=(size, size))) / (f + 0.004) ** 1.3).real
    return (noise - noise.min()) / np.ptp(noise)


def masonry(rng: Rng, size: int) -> Array:
    """The same with bricks over it."""
    noise = grain(rng, size)
    y, x = np.mgrid[:size, :size] / size * rng.choice([4, 8])
    x = (x + np.floor(y) / 2) % 1
    joint = np.minimum(np.minimum(x, 1 - x), np.minimum(y % 1, 1 - y % 1))
    return 0.55 * noise + 0.45 * (joint * 25).clip(0, 1)


def lathe(radius: Surface, height: float) -> Surface:
    return lambda u, v: np.stack([radius(u, v) * np.sin(TAU * u), height * v, radius(u, v) * np.cos(TAU * u)], 1)


def boulder(rng: Rng) -> Surface:
    waves, phase = rng.normal(size=(3, 24)) * 5, rng.uniform(0, TAU, 24)

    def surface(u: Array, v: Array) -> Array:
        d = np.stack([np.sin(np.pi * v) * np.sin(TAU * u), -np.cos(np.pi * v), np.sin(np.pi * v) * np.cos(TAU * u)], 1)
        return d * (1 + 0.03 * np.sin(d @ waves + phase).sum(1, keepdims=True))

    return surface
