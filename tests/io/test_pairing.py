import random

import numpy as np
import pytest

from maianet import InputError
from maianet.io.pairing import find_partners, list_pictures, pair_folders
from maianet.io.pictures import write_picture
from tests.io.camera_files import jpeg


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return folder


def summary(pairing):
    return [(name, first.name, second and second.name) for name, first, second in pairing.pairs]


@pytest.mark.parametrize(
    ("infrared", "visible", "name"),
    [
        ("00004N.png", "00004n.WEBP", "00004N"),
        ("IR1.bmp", "VIS1.bmp", "1"),
        ("roof_ir.tif", "Roof-VI.jpg", "roof"),
        ("a_thermal_07.png", "a_rgb_07.png", "a_07"),
        ("roofIR2.png", "roofVis2.png", "roof2"),
        ("IRRoof.png", "VISRoof.png", "Roof"),
        ("chair_ir.png", "chair.png", "chair"),
        ("ir_test.1.png", "ir_test.1.jpg", "ir_test.1"),
        ("caf\u00e9_ir.png", "cafe\u0301_vi.png", "caf\u00e9"),
        ("屋根_ir.png", "屋根_vi.png", "屋根"),
        ("day/1.png", "Day/1.png", "day/1"),
        ("tank/IR.bmp", "tank/Vis.bmp", "tank"),
        ("ir.png", "vis.png", "ir"),
    ],
)
def test_names_that_pair(tmp_path, infrared, visible, name):
    pairing = pair_folders(touch(tmp_path / "a", infrared), touch(tmp_path / "b", visible))
    assert [pair.name for pair in pairing.pairs] == [name] and not pairing.problems


@pytest.mark.parametrize(
    ("infrared", "visible"),
    [("1D", "1N"), ("chair", "cha"), ("1_12", "11_2"), ("a/1", "b/1"), ("IR1", "VIS2")],
)
def test_names_that_do_not(tmp_path, infrared, visible):
    folders = touch(tmp_path / "a", infrared + ".png"), touch(tmp_path / "b", visible + ".png")
    pairing = pair_folders(*folders)
    assert not pairing.pairs and len(pairing.problems) == 2


def test_gaps_never_shift_the_pairs(tmp_path):
    seeded = random.Random(0)
    left, right = (set(seeded.sample(range(120), 80)) for _ in "ab")
    pairing = pair_folders(
        touch(tmp_path / "a", *(f"IR{number}.png" for number in left)),
        touch(tmp_path / "b", *(f"vis_{number}.jpg" for number in right)),
    )
    expected = [(str(n), f"IR{n}.png", f"vis_{n}.jpg") for n in sorted(left & right)]
    assert summary(pairing) == expected and len(pairing.problems) == len(left ^ right)


@pytest.mark.parametrize(
    ("infrared", "visible"),
    [(["1.png", "1.tif"], ["1.png"]), (["1.png", "IR1.png"], ["1.png", "VIS1.png"])],
)
def test_pairs_that_would_share_a_name_are_refused(tmp_path, infrared, visible):
    pairing = pair_folders(
        touch(tmp_path / "a", "2.png", *infrared), touch(tmp_path / "b", "2.png", *visible)
    )
    [problem] = pairing.problems
    assert summary(pairing) == [("2", "2.png", "2.png")]
    assert "would share" in problem and all(name in problem for name in infrared)


def test_what_is_no_input_is_passed_over(tmp_path):
    clutter = ("._1.png", "Thumbs.db", "1.txt", ".cache/2.png", "__MACOSX/3.png", "out/1.png")
    infrared = touch(tmp_path, "1.png", "photos/1.jpg", *clutter)
    (tmp_path / "loop").symlink_to(tmp_path)
    pairing = pair_folders(infrared, tmp_path / "photos", skip=tmp_path / "out")
    assert summary(pairing) == [("1", "1.png", "1.jpg")] and not pairing.problems


def test_empty_and_absent_folders(tmp_path):
    with pytest.raises(InputError, match="holds no"):
        pair_folders(touch(tmp_path / "a", "1.png"), touch(tmp_path / "b", "notes.txt"))
    with pytest.raises(InputError, match="absent: cannot be read"):
        list_pictures(tmp_path / "absent")


def test_one_folder(tmp_path):
    touch(tmp_path, "IR_0001.jpg", "x_ir.png", "x_vi.png", "set/ir/7.png", "set/vi/7.jpg")
    write_picture(tmp_path / "earlier/IR_0001.png", np.zeros((1, 1), np.uint8))
    assert summary(pair_folders(tmp_path)) == [
        ("IR_0001", "IR_0001.jpg", None),
        ("set/7", "7.png", "7.jpg"),
        ("x", "x_ir.png", "x_vi.png"),
    ]


def test_partners_in_a_third_folder(tmp_path):
    names = ("1.png", "2.png", "3.png")
    pairs = pair_folders(touch(tmp_path / "a", *names), touch(tmp_path / "b", *names)).pairs
    fused = touch(tmp_path / "c", "Fused1.bmp", "2.png", "2.jpg", "9.png")
    partners, problems = find_partners(pairs, fused)
    assert partners == {"1": fused / "Fused1.bmp"}
    assert problems == [
        f"{fused}: 2 could be 2.jpg or 2.png. Rename or remove one.",
        f"{fused}: 3 is missing.",
    ]


def test_a_dji_card(tmp_path):
    names = [
        *("DJI_20240101115959_0001_T.JPG", "DJI_20240101120000_0001_V.JPG"),
        *("DJI_20240101120000_0001_S.JPG", "DJI_20240101120001_0002_V.JPG"),
        *("DJI_20240101150000_0001_T_point1.JPG", "DJI_20240101150000_0001_W_point1.JPG"),
        *("DJI_0003_T.JPG", "DJI_0003_W.JPG", "DJI_0003_Z.JPG"),
    ]
    pairing = pair_folders(touch(tmp_path, *names))
    assert summary(pairing) == [(names[at][:-4], names[at], names[at + 1]) for at in (6, 0, 4)]
    [problem] = pairing.problems
    assert names[3] in problem


@pytest.mark.parametrize(
    ("wide", "zoom", "chosen"),
    [
        ({"focal_length": 24}, {"focal_length": 47}, "Z"),
        ({"focal_length": 24}, {"focal_length": 113}, "W"),
        ({"focal_length": 24}, {"focal_length": 47, "zoom": 2.0}, "W"),
        ({"focal_length": 24}, {}, "W"),
        ({"focal_length": 24, "zoom": 4.0}, {"focal_length": 70}, "Z"),
    ],
)
def test_the_narrowest_photo_that_covers_the_thermal_view(tmp_path, wide, zoom, chosen):
    for lens, tags in (("T", {"focal_length": 58}), ("W", wide), ("Z", zoom)):
        (tmp_path / f"DJI_0001_{lens}.JPG").write_bytes(jpeg(**tags))
    pairing = pair_folders(tmp_path)
    assert pairing.pairs[0].visible.stem[-1] == chosen and not pairing.problems
