import numpy as np
import pytest

from maianet import AlignmentError, Fuser, Rig
from maianet.alignment.geometry import about_centre, transform, translation
from maianet.alignment.overlay import Overlay
from tests.scenes import placed, scene

WHITE, BLACK = np.full((60, 80), 255, np.uint8), np.zeros((480, 640), np.uint8)


def test_the_result_is_fused_inside_and_the_photo_outside():
    infrared, visible = scene()
    seen, truth = placed(infrared)
    fused = Fuser("mean", align=Rig(truth))(seen, visible).astype(int)
    assert np.abs(fused - Fuser("mean")(infrared, visible))[120:340, 170:500].mean() < 0.6
    assert (fused[:, :100] == visible[:, :100]).all()


def test_there_is_no_hard_seam():
    rig = Rig(translation(280, 210) @ about_centre((80, 60), 5, 0.05))
    fused = Fuser("max", align=rig)(WHITE, BLACK).astype(int)
    assert (fused[240, 320], fused[0, 0]) == (255, 0)
    assert max(np.abs(np.diff(fused, axis=axis)).max() for axis in (0, 1)) <= 17


def test_a_darkened_view_fades_slowly_and_is_whole_in_the_middle():
    rig = Rig(translation(280, 210) @ about_centre((80, 60), 5, 0))
    fused = Fuser("mean", align=rig)(0 * WHITE, BLACK + 160).astype(int)
    assert (fused[240, 320], fused[0, 0]) == (80, 160)
    assert max(np.abs(np.diff(fused, axis=axis)).max() for axis in (0, 1)) <= 2


def test_nothing_fades_where_the_photo_ends_too():
    assert (Fuser("max", align="resize")(WHITE, BLACK) == 255).all()
    fused = Fuser("max", align=Rig([[8, 0, 103.5], [0, 8, 3.5], [0, 0, 1]]))(WHITE, BLACK)
    assert (fused[:, 150:] == 255).all()
    assert (fused[:, :100] == 0).all()


@pytest.mark.parametrize("seed", range(20))
def test_the_crop_lies_inside_the_thermal_view(seed):
    random = np.random.default_rng(seed)
    angle = random.uniform(-0.06, 0.06) if seed % 2 else random.uniform(-3, 3)
    scale = random.uniform(2, 9)
    matrix = translation(*random.uniform(150, 300, 2)) @ about_centre((80, 60), scale, angle)
    rows, columns = Overlay(matrix, (80, 60), (640, 480), crop=True).box
    corners = [
        (x, y) for x in (columns.start, columns.stop - 1) for y in (rows.start, rows.stop - 1)
    ]
    inside = transform(np.linalg.inv(matrix), np.array(corners, float))
    assert ((inside > -0.51) & (inside < [79.51, 59.51])).all()
    shared = np.mean(Fuser("max", align=Rig(matrix))(WHITE, BLACK) > 0)
    assert BLACK[rows, columns].size > (0.8 if seed % 2 else 0.3) * shared * BLACK.size


def test_a_rig_that_misses_the_photo_is_refused():
    with pytest.raises(AlignmentError, match="outside"):
        Fuser("max", align=Rig(translation(700, 0)))(WHITE, BLACK)
