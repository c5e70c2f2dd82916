import cv2
import numpy as np
import pytest

from maianet import AlignmentError, Fuser, Rig
from maianet.alignment.pair import Pair
from maianet.alignment.policy import choose_rig, folder_rig
from tests.scenes import placed, scene, shifted


def offset(rig):
    return (rig.matrix @ [320, 240, 1])[:2] - [320, 240]


def series(shifts):
    return [(shifted(scene(seed)[0], *shift), scene(seed)[1]) for seed, shift in enumerate(shifts)]


@pytest.mark.parametrize(
    ("shift", "moved"), [((0, 0), 0), ((4, -3), 0), ((10, -6), 1), ((-60, 25), 1)]
)
def test_a_pair_of_one_size_moves_only_when_well_off(shift, moved):
    rig = Fuser("max").find_rig(series([shift]))
    assert rig.is_identity != moved
    assert offset(rig) == pytest.approx(np.multiply(shift, moved), abs=0.5)


def test_auto_and_agreeing_pairs_correct_less():
    assert offset(Fuser("max", align="auto").find_rig(series([(3, 0)]))) == pytest.approx(
        [3, 0], abs=0.3
    )
    assert offset(Fuser("max").find_rig(series([(7, 0)] * 3))) == pytest.approx([7, 0], abs=0.3)


def test_unrelated_pictures_of_one_size_stay_unless_auto_is_asked():
    pair = [(scene(1)[0], scene(2)[1])]
    assert Fuser("max").find_rig(pair).is_identity
    with pytest.raises(AlignmentError):
        Fuser("max", align="auto").find_rig(pair)


def test_one_stray_does_not_unsettle_an_aligned_folder():
    pairs = series([(20, 0), *[(0, 0)] * 5])
    rig = folder_rig(pairs, None)
    assert choose_rig([Pair.read(*pairs[0])], None, rig).is_identity
    with pytest.raises(AlignmentError):  # Pairs of different size are still aligned, or refused.
        choose_rig([Pair.read(np.zeros((9, 12), np.uint8), scene()[1])], None, rig)


def test_a_shifted_folder_moves_even_its_dark_pairs_but_not_an_aligned_one():
    rig = folder_rig(series([(12, 5)] * 3), None)
    dark = Pair.read(scene()[0], np.zeros_like(scene()[1]))
    assert offset(choose_rig([dark], None, rig)) == pytest.approx([12, 5], abs=0.3)
    assert choose_rig([Pair.read(*scene(4))], None, rig).is_identity


def test_a_folders_rig_is_shared_but_never_forced():
    pairs = [(placed(scene(seed)[0])[0], scene(seed)[1]) for seed in range(3)]
    rig = folder_rig(pairs[:2], None)
    assert choose_rig([Pair.read(*pairs[2])], None, rig) is rig
    zoomed, truth = placed(scene()[0], 0.9)
    own = choose_rig([Pair.read(zoomed, scene()[1])], None, rig)
    assert own.matrix == pytest.approx(truth, abs=0.5)
    with pytest.raises(AlignmentError):
        choose_rig([Pair.read(pairs[0][0], scene(3)[1])], None, rig)


def test_none_and_rigs_need_the_right_sizes():
    small = cv2.resize(scene()[0], (320, 240))
    with pytest.raises(AlignmentError, match="320×240 and 640×480"):
        Fuser("max", align="none")(small, scene()[1])
    with pytest.raises(AlignmentError, match="160×120"):
        Fuser("max", align=Rig(np.eye(3), (160, 120), (640, 480)))(small, scene()[1])


@pytest.mark.parametrize("folder", ["msrs/test", "roadscene/test", "tno/test"])
def test_the_aligned_data_sets_are_left_alone(data, folder):
    sides = (sorted((data / folder / side).iterdir()) for side in ("ir", "vi"))
    assert folder_rig(list(zip(*sides, strict=True)), None).is_identity
