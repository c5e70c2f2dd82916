import json
import pickle

import numpy as np
import pytest

import maianet
from maianet import InputError, Rig
from maianet.alignment.geometry import outline, transform
from maianet.alignment.points import fit_points, read_points
from tests.scenes import placed, scene

SIZES = (320, 240), (640, 480)
SPOTS = np.array([[20, 30], [300, 20], [290, 220], [25, 200], [150, 110], [80, 150.0]])
SIMILAR = np.array([[1.5, -0.05, 60], [0.05, 1.5, 40], [0, 0, 1]])


def test_a_rig_survives_its_file_and_pickle(tmp_path):
    rig = Rig(SIMILAR, *SIZES, 12.5, "pictures", 0.02)
    rig.save(tmp_path / "rig.json")
    assert json.loads((tmp_path / "rig.json").read_text())["matrix"] == SIMILAR.tolist()
    assert Rig.load(tmp_path / "rig.json").to_json() == rig.to_json()
    assert pickle.loads(pickle.dumps(rig)).to_json() == rig.to_json()


def test_a_matrix_alone_is_a_rig(tmp_path):
    (tmp_path / "rig.json").write_text(json.dumps({"matrix": (2 * SIMILAR).tolist()}), "utf-8-sig")
    rig = Rig.load(tmp_path / "rig.json")
    assert (rig.matrix == SIMILAR).all()
    assert rig.fits(*SIZES)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[1]",
        "[" * 100_000,
        '{"matrix": [[1, 0], [0, 1]]}',
        '{"matrix": "eye"}',
        '{"matrix": [[1, 0, 0], [2, 0, 0], [0, 0, 1]]}',
        '{"matrix": [[NaN, 0, 0], [0, 1, 0], [0, 0, 1]]}',
        '{"matrix": [[1, 0, 0], [0, 1, 0], [0, 0, 1]], "version": 2}',
        '{"matrix": [[1, 0, 0], [0, 1, 0], [0, 0, 1]], "visible_size": 7}',
    ],
    ids=range(9),
)
def test_bad_rig_files_are_named(tmp_path, text):
    (tmp_path / "rig.json").write_text(text)
    with pytest.raises(InputError, match=r"rig\.json: is not a usable rig"):
        Rig.load(tmp_path / "rig.json")


@pytest.mark.parametrize(
    ("count", "truth"),
    [
        (2, SIMILAR),
        (3, SIMILAR @ np.diag([1, 1.07, 1])),
        (4, [[-1.5, 0, 560], [0, 1.5, 40], [0, 0, 1]]),
        (6, [[1.6, 0.1, 50], [0, 1.7, 30], [4e-4, 2e-4, 1]]),
    ],
    ids=["similarity", "affine", "mirror", "perspective"],
)
def test_points_give_the_map_that_made_them(count, truth):
    points = np.hstack([SPOTS, transform(np.array(truth), SPOTS)])[:count]
    corners = outline(SIZES[0])
    found = transform(fit_points(points, *SIZES, ""), corners)
    assert found == pytest.approx(transform(np.array(truth), corners), abs=0.01)


def test_shaky_points_stay_a_similarity_and_a_wrong_one_is_named():
    points = np.hstack([SPOTS, transform(SIMILAR, SPOTS)])
    points += np.random.default_rng(0).normal(0, 0.5, points.shape)
    matrix = fit_points(points[:4], *SIZES, "")
    assert matrix[0, 0] == pytest.approx(matrix[1, 1])
    points[4, 2] += 90
    with pytest.raises(InputError, match="point 5 is"):
        fit_points(points, *SIZES, "")
    with pytest.raises(InputError, match="outside"):
        fit_points(points[:, [2, 3, 0, 1]], *SIZES, "")
    with pytest.raises(InputError, match="two or more"):
        fit_points(points[:1], *SIZES, "")


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,3,4\n5,6,7,8e0",
        "\ufeffir_x,ir_y,vi_x,vi_y\r\n1.5, 2, 3, 4\r\n\r\n5,6,7,8\r\n,,,\r\n",
        "x1;y1;x2;y2\n1,5;2;3;4\n5;6;7;8\n",
        "# clicked\nvisible_x\tvisible_y\tthermal_x\tthermal_y\n3\t4\t1.5\t2\n7\t8\t5\t6\n",
        "1.5,2,3,4,\n5,6,7,8,\n",
        "index,irX,irY,,visX,visY,note\n0,1.5,2,,3,4,roof\n1,5,6,,7,8\n",
    ],
    ids=["bare", "spreadsheet", "decimal comma", "visible first", "trailing comma", "notes"],
)
def test_points_as_people_save_them(tmp_path, text):
    (tmp_path / "points.csv").write_bytes(text.encode())
    assert read_points(tmp_path / "points.csv").tolist() == [[1.5, 2, 3, 4], [5, 6, 7, 8]]


def test_the_confidence_of_points_tells_right_from_wrong():
    seen, truth = placed(scene()[0])
    points = np.hstack([SPOTS, transform(truth, SPOTS)])
    assert maianet.align(seen, scene()[1], points=points).confidence > 15
    assert maianet.align(seen, scene()[1], points=points + np.array([0, 0, 25, 0])).confidence < 4
