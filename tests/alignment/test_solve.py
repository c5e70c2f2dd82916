import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

import maianet
from maianet import AlignmentError
from maianet.alignment.geometry import corner_distance, size_of, stretch
from tests.scenes import placed, scene


def error(rig, truth):
    return corner_distance(truth, rig.matrix, rig.infrared_size)


@pytest.mark.parametrize("seed", range(4))
def test_recovers_seeded_placements(seed):
    random = np.random.default_rng(seed)
    infrared, visible = scene(seed)
    coverage = random.uniform(0.5, 1)
    shift = random.uniform(-200, 200, 2) * (1 - coverage)
    seen, truth = placed(infrared, coverage, random.uniform(-3, 3), shift)
    rig = maianet.align(255 - seen if seed % 2 else seen, visible)
    assert error(rig, truth) < 0.3
    assert (rig.infrared_size, rig.visible_size) == ((320, 240), (640, 480))
    (a, b), (c, d) = rig.matrix[:2, :2]
    assert (a, b) == pytest.approx((d, -c), abs=1e-3)


@pytest.mark.parametrize(
    "options",
    [{"width": 80}, {"coverage": 0.3, "degrees": 0.5}, {"degrees": -5}],
    ids=["80x60 sensor", "wide-angle photo", "turned"],
)
def test_less_usual_rigs(options):
    seen, truth = placed(scene()[0], **options)
    assert error(maianet.align(seen, scene()[1]), truth) < 0.6


def test_a_zoomed_photo_inside_the_thermal_view():
    infrared, visible = scene()
    photo, back = placed(visible[..., 1].copy(), 0.5, 0.5, width=800)
    assert error(maianet.align(infrared, photo), np.linalg.inv(back)) < 1


def test_the_same_view_with_other_proportions_is_resized():
    rig = maianet.align(cv2.resize(scene()[0], (320, 256)), scene()[1])
    assert np.allclose(rig.matrix, stretch((320, 256), (640, 480)))


def test_a_lens_that_bends_more_is_straightened():
    infrared, visible = scene()
    rows, columns = np.mgrid[-239.5:240, -319.5:320].astype(np.float32)
    pull = 0.97 + 0.05 * (rows**2 + columns**2) / 400**2
    bent = cv2.remap(infrared, columns * pull + 319.5, rows * pull + 239.5, cv2.INTER_LINEAR)
    seen, black = placed(bent, 0.9, 1, (0, 0))[0], np.zeros_like(infrared)
    rig = maianet.align(seen, visible)
    with_lens, without = (
        cv2.absdiff(maianet.fuse(seen, black, "max", align=one), infrared)[80:-80, 80:-80].mean()
        for one in (rig, replace(rig, lens=0))
    )
    assert with_lens < 0.4 * without


def grid(size, period):
    rows, columns = np.indices(size[::-1]) // period
    return cv2.GaussianBlur(((rows + columns) % 2 * 200).astype(np.uint8), (0, 0), 1)


def horizon(size, seed):
    picture = cv2.resize(np.random.default_rng(seed).normal(80, 4, (60, 80)), size)
    picture[size[1] * 2 // 3 :, : size[0] * 3 // 4] += 90
    return picture.astype(np.uint8)[:, : size[0] * 2 // 3]


@pytest.mark.parametrize(
    "pair",
    [
        lambda: (placed(scene(1)[0])[0], scene(2)[1]),
        lambda: (np.full((240, 320), 90, np.uint8), scene()[1]),
        lambda: (placed(scene()[0])[0], np.zeros((480, 640, 3), np.uint8)),
        lambda: (grid((320, 240), 20), grid((640, 480), 26)),
        lambda: (horizon((480, 240), 0), horizon((960, 480), 1)),
        lambda: (scene()[0][:3, :4], scene()[1]),
        lambda: (scene()[0][:30], scene()[1]),
    ],
    ids=[
        "unrelated",
        "blank infrared",
        "black visible",
        "repeating",
        "one line",
        "tiny",
        "a strip",
    ],
)
def test_refuses_what_is_not_sure(pair):
    with pytest.raises(AlignmentError, match=r"--align resize.*--points"):
        maianet.align(*pair())


def test_pairs_too_faint_alone_are_solved_together():
    random = np.random.default_rng(0)
    infrareds, visibles = [], []
    for seed in range(6):
        infrared, visible = scene(seed)
        seen, truth = placed(infrared)
        infrareds.append(seen)
        noise = cv2.resize(random.normal(0, 30, (120, 160)), (640, 480))
        visibles.append((100 + 0.2 * visible[..., 0] + noise).clip(0, 255).astype(np.uint8))
    with pytest.raises(AlignmentError):
        maianet.align(infrareds[0], visibles[0])
    assert error(maianet.align(infrareds, visibles), truth) < 2


def test_pairs_of_different_rigs_are_refused():
    infrareds = [placed(scene(seed)[0], 0.55 + 0.1 * seed)[0] for seed in range(3)]
    with pytest.raises(AlignmentError):
        maianet.align(infrareds, [scene(seed)[1] for seed in range(3)])


def test_real_pairs(data):
    for path in sorted((data / "roadscene/train/ir").iterdir())[:60:15]:
        seen, truth = placed(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), 0.8, -2, (10, 5))
        assert error(maianet.align(seen, data / "roadscene/train/vi" / path.name), truth) < 4


def test_flir_files_are_refined_from_their_tags(data):
    files = json.loads((data / "camera/expected.json").read_text())
    files = {name: facts for name, facts in files.items() if "prototype_estimate" in facts}
    assert len(files) == 6
    for name, facts in files.items():
        rig = maianet.align(data / "camera" / name)
        independent = np.vstack([facts["prototype_estimate"]["matrix"], [0, 0, 1]])
        assert rig.source == "pictures"
        assert error(rig, independent) < 0.015 * rig.infrared_size[0], name


def test_tags_serve_when_the_pictures_do_not_and_only_for_their_own_photo(data):
    real = maianet.read_infrared(data / "camera/flir_example.jpg")
    blank = replace(real, counts=np.ones_like(real.counts), celsius=None)
    rig = maianet.align(blank)
    assert rig.source == "tags"
    assert np.allclose(rig.matrix, real.placement)
    larger = cv2.resize(real.photo, None, fx=2, fy=2)
    scaled = stretch(size_of(real.photo), size_of(larger)) @ real.placement
    assert np.allclose(maianet.align(blank, larger).matrix, scaled)
    with pytest.raises(AlignmentError):
        maianet.align(blank, scene(0, size_of(real.photo))[1])
