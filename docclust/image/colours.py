"""sRGB and CIELAB (D65), and the kernel that gives every pixel its nearest centre."""

import numpy as np

from docclust.jit import kernel

_TO_XYZ = np.array([[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]])
_TO_WHITE_SHARES = _TO_XYZ / _TO_XYZ.sum(axis=1, keepdims=True)
_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]], np.float64)
_KNEE = 6 / 29
_CURVE_STEPS = 4096


def _curve(shares: np.ndarray) -> np.ndarray:
    """CIELAB's cube root, lowered to give 0 for black."""
    return np.where(shares > _KNEE**3, np.cbrt(shares) - 4 / 29, shares / (3 * _KNEE**2))


def linear(srgb: np.ndarray) -> np.ndarray:
    return np.where(srgb > 0.04045, ((srgb + 0.055) / 1.055) ** 2.4, srgb / 12.92)


def to_lab(light: np.ndarray) -> np.ndarray:
    """From rows of linear red, green and blue."""
    return _curve(light @ _TO_WHITE_SHARES.T) @ _TO_LAB.T


def to_srgb(lab: np.ndarray) -> np.ndarray:
    """To rows of uint8."""
    curved = lab @ np.linalg.inv(_TO_LAB).T
    shares = np.where(curved + 4 / 29 > _KNEE, (curved + 4 / 29) ** 3, curved * 3 * _KNEE**2)
    light = (shares @ np.linalg.inv(_TO_WHITE_SHARES).T).clip(0, 1)
    return (
        (255 * np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)).round().astype(np.uint8)
    )


def curve_table() -> np.ndarray:
    return _curve(np.arange(_CURVE_STEPS + 2) / _CURVE_STEPS).astype(np.float32)


@kernel
def label_pixels(
    codes: np.ndarray,
    light: np.ndarray,
    curve: np.ndarray,
    centres: np.ndarray,
    pitch: float,
    top: int,
    out: np.ndarray,
) -> None:
    """`centres` are float32 rows of L, a, b, x and y, where a pixel is `pitch` wide. `codes` start at line `top`."""
    height, width = out.shape
    curved, lab = np.empty((3, width), np.float32), np.empty((4, width), np.float32)
    best, picks = np.empty(width, np.float32), np.empty(width, np.int32)
    for x in range(width):
        lab[3, x] = x * pitch
    for y in range(height):
        for x in range(width):
            red, green, blue = light[codes[y, x, 0]], light[codes[y, x, 1]], light[codes[y, x, 2]]
            for axis in range(3):
                mix = _TO_WHITE_SHARES[axis, 0] * red + _TO_WHITE_SHARES[axis, 1] * green
                place = (mix + _TO_WHITE_SHARES[axis, 2] * blue) * _CURVE_STEPS
                step = np.uint32(place)
                curved[axis, x] = curve[step] + (place - step) * (curve[step + np.uint32(1)] - curve[step])
        for x in range(width):
            lab[0, x] = np.float32(116) * curved[1, x]
            lab[1, x] = np.float32(500) * (curved[0, x] - curved[1, x])
            lab[2, x] = np.float32(200) * (curved[1, x] - curved[2, x])
        best[:] = np.inf
        for c in range(len(centres)):
            lightness, a, b, across, down = centres[c, 0], centres[c, 1], centres[c, 2], centres[c, 3], centres[c, 4]
            rise, label = np.float32(((top + y) * pitch - down) ** 2), np.int32(c)
            for x in range(width):
                cost = (lab[0, x] - lightness) ** 2 + (lab[1, x] - a) ** 2 + (lab[2, x] - b) ** 2
                cost += (lab[3, x] - across) ** 2 + rise
                least, pick = best[x], picks[x]
                best[x], picks[x] = cost if cost < least else least, label if cost < least else pick
        for x in range(width):
            out[y, x] = picks[x]
