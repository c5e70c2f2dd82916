import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import maianet
from maianet import Fuser, InputError, Rig
from maianet.options import Options
from tests.scenes import placed, scene, shifted


def test_arrays_paths_and_pillow_images_agree(tmp_path):
    infrared, visible = scene()
    images = Image.fromarray(infrared), Image.fromarray(visible)
    paths = tmp_path / "wärme.png", tmp_path / "可见.png"
    for image, path in zip(images, paths, strict=True):
        image.save(path)
    fuser = Fuser("max")
    wanted = fuser(infrared, visible)
    assert (wanted.dtype, wanted.shape) == (np.uint8, visible.shape)
    flipped = visible[..., ::-1].copy()[..., ::-1]
    for pair in (images, paths, map(str, paths), (np.asfortranarray(infrared), flipped)):
        assert (fuser(*pair) == wanted).all()
    with pytest.raises(InputError, match="both the infrared and the visible"):
        fuser(paths[0], paths[0])
    with pytest.raises(InputError, match="no visible photo"):
        fuser(paths[0])


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (33, 2), (25, 31)])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_the_result_has_the_visible_shape(shape, channels):
    random = np.random.default_rng(0)
    infrared = random.integers(0, 256, shape, np.uint8)
    visible = random.integers(0, 256, shape + channels, np.uint8)
    assert maianet.fuse(infrared, visible, "max").shape == visible.shape
    assert maianet.fuse(infrared[:1], visible, "max", align="resize").shape == visible.shape
    assert maianet.fuse(infrared, visible, "max", style="heat").shape == (*shape, 3)


def test_fuse_checks_arrays_and_a_fuser_checks_them_on_request():
    infrared, visible = shifted(scene()[0], 14, 0), scene()[1]
    fuser = Fuser("mean")
    moved = maianet.fuse(infrared, visible, "mean")
    assert np.abs(moved.astype(int) - fuser(*scene()))[:, 80:].mean() < 0.5
    assert (fuser(infrared, visible, rig=fuser.find_rig([(infrared, visible)])) == moved).all()
    assert (fuser(infrared, visible) == Fuser("mean", align="none")(infrared, visible)).all()


def test_threads_share_a_fuser():
    fuser = Fuser("pyramid", style="heat")
    pairs = [(placed(scene(seed)[0])[0], scene(seed)[1]) for seed in range(2)]
    wanted = [fuser(*pair) for pair in pairs] * 2
    with ThreadPoolExecutor(4) as pool:
        got = pool.map(lambda pair: fuser(*pair), pairs * 2)
        assert all(map(np.array_equal, got, wanted, strict=True))


def test_a_range_fixes_the_levels_and_leaves_alignment_alone():
    seen, truth = placed(scene()[0])
    counts = seen.astype(np.uint16) * 7 + 29_000
    black = np.zeros(counts.shape, np.uint8)
    assert (Fuser("max", range_counts=(29_000, 29_000 + 7 * 255))(counts, black) == seen).all()
    rig = Fuser("max", range_counts=(0, 10)).find_rig([(counts, scene()[1])])
    assert rig.matrix == pytest.approx(truth, abs=0.5)


def test_styles_fade_into_a_grey_photo_and_the_bar_comes_last():
    seen, truth = placed(scene()[0], 0.5)
    grey = scene()[1][..., 0]
    plain = Fuser("max", align=Rig(truth), style="edges")(seen, grey)
    assert (plain[:100] == grey[:100, :, None]).all()
    assert np.ptp(plain[240, 320]) > 20
    barred = Fuser("max", align=Rig(truth), style="edges", colour_bar=True)(seen, grey)
    assert np.nonzero(barred != plain)[1].min() > 540


@pytest.mark.parametrize(
    "options",
    [
        {"style": "hot"},
        {"extent": "all"},
        {"palette": "iron"},
        {"align": "automatic"},
        {"range": (30, 20)},
        {"range": (1, 2, 3)},
        {"range": (0, 1), "range_counts": (0, 1)},
    ],
    ids=str,
)
def test_bad_options_fail_at_once(options):
    with pytest.raises(InputError):
        Fuser("max", **options)


def test_options_travel_to_other_processes():
    options = Options("mean", align="resize", style="heat")
    assert Fuser.from_options(pickle.loads(pickle.dumps(options))).options == options


def test_a_large_photo_needs_no_float_copies():
    visible = np.zeros((3000, 4000, 3), np.uint8)
    fuser = Fuser("max", align=Rig([[6, 0.1, 50], [-0.1, 6, 80], [0, 0, 1]]))
    tracemalloc.start()
    fuser(scene()[0], visible)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * visible.nbytes


def test_a_flir_file_alone_stands_as_the_camera_showed_it(data):
    assert maianet.fuse(data / "camera/04_AFCIs_Infrared.jpg", model="max").shape == (640, 480, 3)
