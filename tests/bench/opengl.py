"""As much of OpenGL 4.5 as the peer needs, through ctypes, and its matrices."""
import ctypes as c
import itertools
from typing import Any

import numpy as np

Array = np.ndarray
Call = tuple[Any, ...]
TEXTURE_2D, FRAMEBUFFER, COLOR0, DEPTH_ATTACHMENT, DEPTH_BIT, COLOR_BIT = 0xDE1, 0x8D40, 0x8CE0, 0x8D00, 0x100, 0x4000
RGBA, RGBA8, SRGB8_ALPHA8, RGB10_A2, DEPTH32F, UBYTE, UINT, FLOAT = (
    0x1908, 0x8058, 0x8C43, 0x8059, 0x8CAC, 0x1401, 0x1405, 0x1406)
MAG_FILTER, MIN_FILTER, NEAREST, LINEAR, TRILINEAR = 0x2800, 0x2801, 0x2600, 0x2601, 0x2703
WRAP_S, WRAP_T, CLAMP, COMPARE_MODE, COMPARE_TO_TEXTURE = 0x2802, 0x2803, 0x812F, 0x884C, 0x884E
DEPTH_TEST, CULL_FACE, LEQUAL, TRIANGLES, STRIP, UNIFORM_BUFFER, STATIC_DRAW = 0xB71, 0xB44, 0x203, 4, 5, 0x8A11, 0x88E4
RGBA16F, DEPTH24_STENCIL8, DEPTH_STENCIL_ATTACHMENT, STENCIL_BIT, COLOR = 0x881A, 0x88F0, 0x821A, 0x400, 0x1800
STENCIL_TEST, SCISSOR_TEST, EQUAL, ALWAYS, KEEP, REPLACE = 0xB90, 0xC11, 0x202, 0x207, 0x1E00, 0x1E01
gl = c.CDLL("libOpenGL.so.0")


def open_context() -> str:
    egl = c.CDLL("libEGL.so.1")
    egl.eglGetPlatformDisplay.restype = egl.eglCreateContext.restype = c.c_void_p
    display = c.c_void_p(egl.eglGetPlatformDisplay(0x31DD, None, None))  # surfaceless
    egl.eglInitialize(display, None, None)
    egl.eglBindAPI(0x30A2)
    core_4_5 = (c.c_int * 7)(0x3098, 4, 0x30FB, 5, 0x30FD, 1, 0x3038)
    context = c.c_void_p(egl.eglCreateContext(display, None, None, core_4_5))
    if not context or not egl.eglMakeCurrent(display, None, None, context):
        raise SystemExit("llvmpipe.py: no OpenGL 4.5 context; run.py --mesa names the prefix of Mesa")
    gl.glGetString.restype = c.c_char_p
    return f"{gl.glGetString(0x1F01).decode()}, {gl.glGetString(0x1F02).decode()}"


def create(function: Any, *target: int) -> int:
    name = c.c_uint()
    function(*target, 1, c.byref(name))
    return name.value


def floats(values: Any) -> bytes:
    return np.asarray(values, "f4").tobytes()


def buffer(data: bytes) -> int:
    name = create(gl.glCreateBuffers)
    gl.glNamedBufferData(name, c.c_long(len(data)), data, STATIC_DRAW)
    return name


def texture(layout: int, width: int, height: int, settings: dict[int, int], levels: int = 1) -> int:
    name = create(gl.glCreateTextures, TEXTURE_2D)
    gl.glTextureStorage2D(name, levels, layout, width, height)
    for setting in settings.items():
        gl.glTextureParameteri(name, *setting)
    return name


def shadow_map(width: int, height: int) -> int:
    return texture(DEPTH32F, width, height,
                   {MIN_FILTER: LINEAR, WRAP_S: CLAMP, WRAP_T: CLAMP, COMPARE_MODE: COMPARE_TO_TEXTURE})


def framebuffer(colors: list[int], depth: int, attachment: int = DEPTH_ATTACHMENT) -> int:
    name = create(gl.glCreateFramebuffers)
    for i, color in enumerate(colors):
        gl.glNamedFramebufferTexture(name, COLOR0 + i, color, 0)
    gl.glNamedFramebufferTexture(name, attachment, depth, 0)
    gl.glNamedFramebufferDrawBuffers(name, len(colors), (c.c_uint * 3)(*range(COLOR0, COLOR0 + 3)))
    return name


def at_time(value: Any, t: float) -> Array:
    if not isinstance(value, dict):
        return np.array(value, float)
    times, points = zip(*value["keys"])
    return np.array([np.interp(t, times, axis) for axis in zip(*points)])


def look(eye: Array, forward: Array) -> Array:
    z = -forward / np.linalg.norm(forward)
    x = np.cross([0, 1, 0], z)
    x /= np.linalg.norm(x)
    m = np.eye(4)
    m[:3, :3] = [x, np.cross(z, x), z]
    m[:3, 3] = -m[:3, :3] @ eye
    return m


def perspective(fov: float, aspect: float, near: float, far: float) -> Array:
    f = 1 / np.tan(np.radians(fov) / 2)
    return np.array([[f / aspect, 0, 0, 0], [0, f, 0, 0],
                     [0, 0, (far + near) / (near - far), 2 * far * near / (near - far)], [0, 0, -1, 0]])


def box_to_clip(low: Array, high: Array) -> Array:
    m = np.diag([*(2 / (high - low)), 1])
    m[:3, 3] = (low + high) / (low - high)
    return np.diag([1, 1, -1, 1]) @ m


def corners(low: Array, high: Array) -> Array:
    return np.array([[*p, 1] for p in itertools.product(*zip(low, high))])


def outside(points: Array) -> bool:
    return bool((points[:, :3] > points[:, 3:]).all(0).any() or (points[:, :3] < -points[:, 3:]).all(0).any())
