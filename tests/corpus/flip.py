"""LDR-FLIP (Andersson et al. 2020) as the paper gives it: two-dimensional kernels, in doubles."""
import numpy as np

PIXELS_PER_DEGREE = 3840 * np.pi / 180
RGB_TO_XYZ = np.array([[0.41238656, 0.35759149, 0.18045049],
                       [0.21263682, 0.71518298, 0.07218020],
                       [0.01933062, 0.11919716, 0.95037259]])
WHITE = RGB_TO_XYZ.sum(axis=1)
SENSITIVITY_TERMS: tuple[list[tuple[float, float]], ...] = (
    [(1, 0.0047)], [(1, 0.0053)], [(34.1, 0.04), (13.5, 0.025)])


def convolve(plane: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    padded = np.pad(plane, len(kernel) // 2, mode="edge")
    return np.einsum("yxij,ij->yx", np.lib.stride_tricks.sliding_window_view(padded, kernel.shape), kernel)


def hunt_lab(rgb: np.ndarray) -> np.ndarray:
    t = rgb @ RGB_TO_XYZ.T / WHITE
    x, y, z = np.moveaxis(np.where(t > (6 / 29) ** 3, np.cbrt(t), t / (3 * (6 / 29) ** 2) + 4 / 29), -1, 0)
    lightness = 116 * y - 16
    return np.stack([lightness, 0.01 * lightness * 500 * (x - y), 0.01 * lightness * 200 * (y - z)], axis=-1)


def hyab(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return abs(a - b)[..., 0] + np.linalg.norm((a - b)[..., 1:], axis=-1)


def filtered_color(xyz: np.ndarray) -> np.ndarray:
    x, y, z = np.moveaxis(xyz, -1, 0)
    distance2 = (np.mgrid[-10:11, -10:11] ** 2).sum(axis=0) / PIXELS_PER_DEGREE ** 2
    planes = []
    for plane, terms in zip((116 * y - 16, 500 * (x - y), 200 * (y - z)), SENSITIVITY_TERMS):
        kernel = np.sum([a * np.sqrt(np.pi / b) * np.exp(-np.pi ** 2 * distance2 / b) for a, b in terms], axis=0)
        planes.append(convolve(plane, kernel / kernel.sum()))
    y = (planes[0] + 16) / 116
    xyz = np.stack([y + planes[1] / 500, y, y - planes[2] / 200], axis=-1) * WHITE
    return hunt_lab(np.clip(xyz @ np.linalg.inv(RGB_TO_XYZ).T, 0, 1))


def features(luminance: np.ndarray) -> np.ndarray:
    y, x = np.mgrid[-9:10, -9:10] / (0.5 * 0.082 * PIXELS_PER_DEGREE)
    gaussian = np.exp(-(x * x + y * y) / 2)
    strengths = []
    for kernel in (-x * gaussian, (x * x - 1) * gaussian):
        kernel /= np.where(kernel > 0, kernel[kernel > 0].sum(), -kernel[kernel < 0].sum())
        strengths.append(np.hypot(convolve(luminance, kernel), convolve(luminance, kernel.T)))
    return np.array(strengths)


def flip(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The error at each pixel of two 8-bit sRGB images."""
    a, b = (np.where(c > 0.04045, ((c + 0.055) / 1.055) ** 2.4, c / 12.92) @ RGB_TO_XYZ.T / WHITE
            for c in (first / 255, second / 255))
    largest = hyab(hunt_lab(np.array([0, 1, 0])), hunt_lab(np.array([0, 0, 1]))) ** 0.7
    distance, knee = hyab(filtered_color(a), filtered_color(b)) ** 0.7, 0.4 * largest
    color = np.where(distance < knee, 0.95 * distance / knee,
                     0.95 + 0.05 * (distance - knee) / (largest - knee))
    feature = (abs(features(a[..., 1]) - features(b[..., 1])).max(axis=0) / np.sqrt(2)) ** 0.5
    return color ** (1 - feature)
