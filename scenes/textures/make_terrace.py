#!/usr/bin/env python3
"""Paints the demo's textures, dusk.png and tiles.png, into the current folder. Needs NumPy and Pillow."""
import numpy as np
from PIL import Image

Array = np.ndarray


def save(name: str, linear: Array) -> None:
    linear = linear.clip(0, 1)
    encoded = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    Image.fromarray((encoded * 255).round().astype(np.uint8)).save(name, optimize=True)


def dusk() -> Array:
    """An equirectangular sky: a band of colours by height, and a glow about the sun, which stands towards -X."""
    up, around = np.meshgrid(np.linspace(90, -90, 512), np.linspace(-180, 180, 512), indexing="ij")
    heights = [-90, -8, -1, 0, 1.5, 4, 9, 25, 90]
    colours = np.array([(.07, .06, .055), (.09, .075, .07), (.2, .15, .16), (.8, .4, .2), (.62, .3, .22),
                        (.27, .2, .28), (.11, .14, .28), (.07, .12, .27), (.04, .08, .2)])
    sky = np.stack([np.interp(up, heights, channel) for channel in colours.T], axis=-1)
    glow = np.exp(-(((around - 165 + 180) % 360 - 180) / 55) ** 2 - ((up - 18) / 22) ** 2) * (up > 0)
    return sky + glow[..., None] * (.7, .45, .2)


def tiles() -> Array:
    """Two tiles each way, light and dark, with a joint between them."""
    y, x = np.indices((256, 256))
    stone = np.where((x // 128 == y // 128)[..., None], (.42, .36, .29), (.2, .17, .15))
    return np.where(((x % 128 < 2) | (y % 128 < 2))[..., None], .06, stone)


if __name__ == "__main__":
    save("dusk.png", dusk())
    save("tiles.png", tiles())
