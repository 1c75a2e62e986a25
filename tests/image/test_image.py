import json
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageCms
from scipy.spatial.distance import cdist

from docclust.clustering.numeric import METHODS, Recipe
from docclust.image import colours, segment

HALVES = np.repeat([[0] * 4 + [1] * 4], 8, axis=0)
FLAG = np.array([[200, 30, 30], [20, 60, 200], [250, 250, 250]], np.uint8)
STRIPES = np.repeat([[0] * 15 + [1] * 10 + [2] * 5], 20, axis=0)


@pytest.fixture
def segmented(run, tmp_path):
    """Save a picture and run the command; give the palette, the recoloured picture and the mask."""

    def segmented(image, *arguments, name="in.png", **saving):
        image.save(tmp_path / name, **saving)
        outputs = "-o", tmp_path / "out.png", "--mask", tmp_path / "mask.png"
        done = run("image", tmp_path / name, *outputs, "--format", "json", *arguments)
        assert done.returncode == 0, done.stderr
        with Image.open(tmp_path / "out.png") as out, Image.open(tmp_path / "mask.png") as mask:
            return json.loads(done.stdout)["palette"], np.asarray(out), np.asarray(mask)

    return segmented


def lab(rgb):
    return colours.to_lab(colours.linear(np.reshape(rgb, (-1, 3)) / 255))


def test_cielab_has_its_published_values():
    expected = [[100, 0, 0], [53.24, 80.09, 67.20], [32.30, 79.19, -107.86]]
    np.testing.assert_allclose(lab([[255, 255, 255], [255, 0, 0], [0, 0, 255]]), expected, atol=0.03)


@given(arrays(np.uint8, (6, 7, 3)), st.integers(1, 6))
def test_every_pixel_is_in_its_nearest_segment(pixels, k):
    found = segment(Image.fromarray(pixels), k)
    apart = cdist(lab(pixels), found.lab)
    assert (apart[np.arange(42), found.labels.ravel()] <= apart.min(axis=1) + 0.01).all()
    assert list(found.pixels) == sorted(np.bincount(found.labels.ravel()), reverse=True)
    assert np.array_equal(colours.to_srgb(lab(pixels)), pixels.reshape(-1, 3))


@pytest.mark.parametrize("mode", ["RGBA", "P", "L", "LA", "1", "RGB", "CMYK", "LAB", "PA", "I", "F"])
def test_every_mode_gives_the_same_halves(segmented, mode):
    image = Image.fromarray((HALVES * 255).astype(np.uint8)).convert("RGB").convert(mode)
    palette, out, mask = segmented(image, "-k", 2, name="in.png" if mode in ("RGBA", "P", "L", "LA") else "in.tif")
    assert np.array_equal(mask, HALVES)
    assert np.abs(out[:, :, 0] - HALVES * 255).max() <= 1
    assert [entry["share"] for entry in palette] == [0.5, 0.5]


@pytest.mark.parametrize(("dark", "light"), [(0x4000, 0xC000), (1000, 1100)])
@pytest.mark.parametrize(("name", "dtype"), [("in.png", "<u2"), ("in.tif", ">u2")])
def test_sixteen_bits_are_scaled_not_clipped(segmented, dark, light, name, dtype):
    _, out, mask = segmented(Image.fromarray(np.where(HALVES, light, dark).astype(dtype)), "-k", 2, name=name)
    assert np.array_equal(mask, HALVES)
    assert list(out[0, [0, 7], 0]) == [round(dark / 257), round(light / 257)]


@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_hidden_colours_form_no_segment(segmented, mode):
    labels = np.vstack([HALVES, np.full((20, 8), 2)])
    image = Image.fromarray(labels.astype(np.uint8))
    image.putpalette([0, 0, 0, 255, 255, 255, 255, 0, 0])
    image.info["transparency"] = 2
    palette, out, mask = segmented(image.convert(mode), "-k", 2)
    assert [(entry["color"], entry["share"]) for entry in palette] == [("#000000", 0.5), ("#ffffff", 0.5)]
    assert np.array_equal(mask, np.where(labels == 2, 255, labels))
    assert np.array_equal(out[:, :, 3] == 0, labels == 2)


def test_exif_rotation_is_applied(segmented):
    image, exif = Image.new("RGB", (32, 16), "blue"), Image.Exif()
    image.paste("red", (0, 0, 16, 16))
    exif[0x0112] = 6
    _, out, _ = segmented(image, "-k", 2, name="in.jpg", exif=exif)
    assert out.shape == (32, 16, 3)
    assert (out[0, 0].argmax(), out[-1, 0].argmax()) == (0, 2)


def test_an_embedded_profile_is_applied(segmented):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "xBGR".encode("utf-16-be"))
    assert segmented(Image.new("RGB", (4, 4), "red"), icc_profile=swapped)[0][0]["color"] == "#0000ff"


@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_the_stripes_and_their_number(segmented, method):
    grain = np.random.default_rng(0).integers(0, 4, (20, 30, 3), np.uint8)
    palette, _, mask = segmented(Image.fromarray(FLAG[STRIPES] + grain), "--method", method)
    assert np.array_equal(mask, STRIPES)
    assert np.abs([entry["rgb"] for entry in palette] - FLAG.astype(int)).max() <= 3


def test_spatial_weight_parts_distant_regions_of_one_colour():
    image = Image.fromarray(FLAG[np.repeat([[0] * 30 + [1] * 20 + [0] * 10], 6, axis=0)])
    assert len(segment(image, 3).pixels) == 2
    assert list(segment(image, 3, spatial=1).labels[3, [0, 29, 30, 49, 50, 59]]) == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize("method", ["kmeans", "medoids", "fuzzy"])
def test_one_odd_pixel_of_a_plain_picture_is_not_lost_by_sampling(method):
    image = Image.new("RGB", (1500, 1000), "white")
    image.putpixel((700, 900), (255, 0, 0))
    found = segment(image, 2, Recipe(method))
    assert (list(found.pixels), found.labels[900, 700]) == ([1_499_999, 1], 1)


def test_outlines_and_the_printed_palette(run, tmp_path):
    Image.fromarray(FLAG[STRIPES]).save(tmp_path / "in.png")
    done = run("image", tmp_path / "in.png", "-k", 5, "--outlines", tmp_path / "lines.png")
    assert done.stdout.splitlines()[1].split() == ["0", "#c81e1e", "300", "50.0%"]
    assert "told apart is 3" in done.stderr
    with Image.open(tmp_path / "lines.png") as lines:
        assert list(np.flatnonzero((np.asarray(lines) != FLAG[STRIPES]).any(axis=(0, 2)))) == [15, 25]


@pytest.mark.parametrize("side", [9_000, 10_000, 50_000])
def test_a_huge_picture_is_refused_by_its_header(run, tmp_path, side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    (tmp_path / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    done = run("image", tmp_path / "huge.png")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "limit is 80 megapixels" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["missing.png"], 1, "No such file"),
        (["text.png"], 1, "not a picture"),
        (["cut.png"], 1, "truncated"),
        (["clear.png"], 1, "no visible pixel"),
        (["in.png", "-k", 300], 2, "1 to 255"),
        (["in.png", "--spatial", -1], 2, "--spatial"),
        (["in.png", "-o", "in.png"], 2, "also an input"),
        (["in.png", "-o", "out.txt"], 2, "end its name"),
        (["in.png", "--mask", "mask.jpg"], 2, "mask's numbers"),
        (["in.png", "-o", "same.png", "--mask", "same.png"], 2, "same name"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run, tmp_path, monkeypatch, arguments, code, cause):
    monkeypatch.chdir(tmp_path)
    Image.effect_noise((40, 40), 50).save("in.png")
    Image.new("RGBA", (4, 4)).save("clear.png")
    (tmp_path / "text.png").write_bytes(b"words")
    (tmp_path / "cut.png").write_bytes((tmp_path / "in.png").read_bytes()[:700])
    done = run("image", *arguments)
    assert (done.returncode, done.stderr.count("\n"), len(list(tmp_path.iterdir()))) == (code, 1, 4)
    assert cause in done.stderr
