"""Centres are fitted to a sample of the pixels, and then every pixel joins its nearest."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from docclust.clustering.blas import single_threaded_blas
from docclust.clustering.distances import EUCLIDEAN, Space
from docclust.clustering.lloyd import TOLERANCE
from docclust.clustering.numeric import FEW_STARTS, STARTS, Recipe, choose_k, fit_centres
from docclust.errors import InputError, UsageError
from docclust.image import colours
from docclust.image.reading import Picture, read_picture
from docclust.notices import notify
from docclust.parallel import spans, thread_map

HIDDEN = 255  # the segment number of a wholly transparent pixel, and so also the most segments
_SAMPLE = 50_000
_PAM_SAMPLE = 5_000
_MOST_CHOSEN = 12
_STRIP_PIXELS = 1 << 18


@dataclass(frozen=True)
class Segmentation:
    picture: Picture
    labels: np.ndarray  # uint8 (height, width): segments from 0, largest first
    lab: np.ndarray  # float64 (k, 3): each segment's colour
    pixels: np.ndarray  # how many each has

    @property
    def palette(self) -> np.ndarray:
        """The colours in sRGB, uint8 (k, 3)."""
        return colours.to_srgb(self.lab)


@single_threaded_blas()
def segment(
    picture: Picture | Image.Image,
    k: int | None = None,
    recipe: Recipe | None = None,
    *,
    k_range: tuple[int, int] | None = None,
    spatial: float = 0.0,
    seed: int = 0,
) -> Segmentation:
    """At `spatial` = 1, crossing the picture's longer side counts as much as going from black to white."""
    recipe, rng = recipe or Recipe(), np.random.default_rng(seed)
    _check(k, k_range, spatial, recipe)
    picture = picture if isinstance(picture, Picture) else read_picture(picture)
    height, width, _ = picture.codes.shape
    count = height * width if picture.alpha is None else np.count_nonzero(picture.alpha)
    if not count:
        raise InputError("the picture has no visible pixel, so there is nothing to segment")
    size, pitch = _PAM_SAMPLE if recipe.method == "pam" else _SAMPLE, 100 * spatial / max(height, width)
    sample = np.arange(count) if count <= size else np.sort(rng.integers(count, size=size))
    if picture.alpha is not None:
        sample = np.flatnonzero(picture.alpha)[sample]
    if k is None:
        k = choose_k(_features(picture, sample, pitch), rng, k_range or (1, _MOST_CHOSEN))[0]
    if pitch:
        space, mass = _features(picture, sample, pitch), np.ones(len(sample))
    else:
        space, mass = _weighted_colours(picture, sample, k, size)
    starts = STARTS if count > _SAMPLE else FEW_STARTS  # for a thumbnail, the starts are nearly all the work
    centres = fit_centres(space, mass, k, recipe, rng, starts=starts, tolerance=TOLERANCE).values
    labels, pixels = _label_all(picture, centres, pitch)
    order = np.lexsort((centres[:, 0], -pixels))[: np.count_nonzero(pixels)]
    if len(order) < k:
        notify(f"k is {k}, but the number of colours that can be told apart is {len(order)}.")
    numbers = np.full(256, HIDDEN, np.uint8)
    numbers[order] = np.arange(len(order))
    renumbered = np.asarray(Image.fromarray(labels).point(numbers.tolist()))
    return Segmentation(picture, renumbered, centres[order, :3], pixels[order])


def _check(k: int | None, k_range: tuple[int, int] | None, spatial: float, recipe: Recipe) -> None:
    if k is not None and k_range:
        raise UsageError("--k-range bounds a chosen k; leave it out, or leave out -k")
    for count in k_range or (1 if k is None else k,):
        if not 1 <= count <= HIDDEN:
            raise UsageError(f"k is {count}; give 1 to {HIDDEN}")
    if not 0 <= spatial <= 1000:
        raise UsageError(f"--spatial is {spatial:g}; give 0 to 1000, such as 1")
    if recipe.metric != EUCLIDEAN:
        raise UsageError("colours are compared by the euclidean metric only")


def _lab(picture: Picture, codes: np.ndarray) -> np.ndarray:
    return colours.to_lab(colours.linear(picture.levels)[codes])


def _features(picture: Picture, sample: np.ndarray, pitch: float) -> Space:
    down, across = np.divmod(sample, picture.codes.shape[1])
    return Space(np.column_stack([_lab(picture, picture.codes[down, across]), across * pitch, down * pitch]), EUCLIDEAN)


def _weighted_colours(picture: Picture, sample: np.ndarray, k: int, most: int) -> tuple[Space, np.ndarray]:
    """The sample's colours and their counts; all the picture's, if it is so plain that a rare one may get a segment."""

    def counted(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        packed = codes[:, 0].astype(np.uint32) << 16 | codes[:, 1].astype(np.uint32) << 8 | codes[:, 2]
        return np.unique(packed, return_counts=True)

    codes = picture.codes.reshape(-1, 3)
    packed, counts = counted(codes[sample])
    if len(packed) < 2 * k:
        packed, counts = counted(codes if picture.alpha is None else codes[picture.alpha.ravel() > 0])
        commonest = np.argsort(-counts, kind="stable")[:most]
        packed, counts = packed[commonest], counts[commonest]
    return Space(_lab(picture, packed[:, None] >> np.array([16, 8, 0]) & 255), EUCLIDEAN), counts.astype(np.float64)


def _label_all(picture: Picture, centres: np.ndarray, pitch: float) -> tuple[np.ndarray, np.ndarray]:
    height, width, _ = picture.codes.shape
    labels, padded = np.empty((height, width), np.uint8), np.zeros((len(centres), 5), np.float32)
    padded[:, : centres.shape[1]] = centres
    light, curve, codes = colours.linear(picture.levels), colours.curve_table(), picture.codes.view()
    codes.flags.writeable = False  # as Pillow's own arrays are, so that one compiled kernel serves all

    def label(span: tuple[int, int]) -> np.ndarray:
        lines = slice(*span)
        colours.label_pixels(codes[lines], light, curve, padded, pitch, span[0], labels[lines])
        if picture.alpha is not None:
            labels[lines][picture.alpha[lines] == 0] = HIDDEN
        return np.bincount(labels[lines].ravel(), minlength=256)

    return labels, np.sum(list(thread_map(label, spans(height, _STRIP_PIXELS // width + 1))), axis=0)[: len(centres)]
