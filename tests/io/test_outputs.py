import numpy as np
import pytest
from PIL import Image

from maianet import InputError, OutputError
from maianet.io.outputs import check_distinct, check_output, is_finished, is_ours, make_stamp, mark
from maianet.io.pictures import write_picture

PICTURE = np.random.default_rng(3).integers(0, 256, (240, 320, 3), np.uint8)
STAMP = "ab" * 16


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".webp", ".bmp"])
def test_a_result_is_ours_until_somebody_edits_it(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    write_picture(path, PICTURE, stamp=STAMP)
    check_output(path)
    assert is_finished(path, STAMP) and not is_finished(path, "cd" * 16)
    with Image.open(path) as image:
        image.paste((0, 0, 0), (0, 0, 9, 9))
        image.save(tmp_path / f"b{suffix}")
    (tmp_path / f"b{suffix}").replace(path)
    with pytest.raises(OutputError, match="--overwrite"):
        check_output(path)
    check_output(path, overwrite=True)


def test_a_cut_off_result_is_ours_but_not_finished(tmp_path):
    path = tmp_path / "a.png"
    write_picture(path, PICTURE, stamp=STAMP)
    data = path.read_bytes()
    path.write_bytes(data[:-1])
    assert is_ours(path) and not is_finished(path, STAMP)
    path.write_bytes(data + b"a tag added later")
    assert not is_ours(path)


def test_any_writer_can_leave_the_mark_at_either_end(tmp_path):
    for text in (mark() + " " * 500_000, " " * 500_000 + mark()):
        (tmp_path / "a.html").write_text(text)
        assert is_ours(tmp_path / "a.html")


def test_an_input_is_never_an_output_under_any_name(tmp_path):
    path, soft, hard = (tmp_path / f"{name}.png" for name in "abc")
    write_picture(path, PICTURE)
    soft.symlink_to(path)
    hard.hardlink_to(path)
    for alias in (path, soft, hard, tmp_path / "absent" / ".." / "a.png"):
        with pytest.raises(OutputError, match="is an input"):
            check_output(alias, [path], overwrite=True)
    with pytest.raises(InputError, match="given as both"):
        check_distinct(path, soft)
    with pytest.raises(OutputError, match="is a folder"):
        check_output(tmp_path, overwrite=True)


def test_the_stamp_follows_content_and_settings(tmp_path):
    path = tmp_path / "a"
    path.write_text("one")
    first = make_stamp([path], "fast")
    assert first == make_stamp([path], "fast") != make_stamp([path], "paper")
    path.write_text("two")
    assert first != make_stamp([path], "fast")
