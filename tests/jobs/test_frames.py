import threading
from functools import partial

import cv2
import numpy as np
import pytest

from maianet import Fuser, InputError, fuse_frames
from maianet.alignment.rig import Rig
from maianet.fusion.palettes import palette_colours
from tests.clips import numbered, numbers, read_clip, serving, write_clip

FUSER = Fuser("max", align="none")


def clip(path, side, count, rate=30, **options):
    return write_clip(path, [numbered(number, side) for number in range(count)], rate, **options)


def folder(path, side, frames, name="{}.png"):
    path.mkdir()
    for number in frames:
        cv2.imwrite(path / name.format(number), numbered(number, side))
    return path


def paired(infrared, visible, **options):
    return [numbers(frame.picture) for frame in fuse_frames(infrared, visible, FUSER, **options)]


@pytest.fixture
def visible(tmp_path):
    return clip(tmp_path / "vi.nut", 1, 45)


@pytest.mark.parametrize("offset", [0, 0.2, -0.3])
def test_nine_frames_a_second_pair_with_thirty(tmp_path, visible, offset):
    pairs = paired(clip(tmp_path / "ir.nut", 0, 20, 9), visible, offset=offset)
    wanted = np.maximum((np.arange(45) / 30 - offset) * 9, 0)
    assert [pair[1] for pair in pairs] == list(range(45))
    assert np.abs([pair[0] for pair in pairs] - wanted).max() <= 0.5001


def test_the_visible_goes_on_alone_in_a_gap_and_after_the_end(tmp_path):
    times = [number / 30 for number in (*range(5), *range(40, 45))]
    infrared = write_clip(tmp_path / "ir.nut", [numbered(49, 0)] * 10, times=times)
    frames = fuse_frames(infrared, clip(tmp_path / "vi.nut", 1, 70), FUSER)
    heat = np.array([frame.picture[0, 0, 0] for frame in frames], int)
    assert heat[[0, 4, 22, 40, 44, 69]].tolist() == [236, 236, 0, 236, 236, 0]
    assert np.abs(np.diff(heat)).max() < 35


def test_time_counts_from_each_clip_s_first_frame(tmp_path, visible):
    times = [1.4 + number / 30 for number in range(45)]
    infrared = clip(tmp_path / "ir.ts", 0, 45, codec="libx264", times=times)
    assert paired(infrared, visible) == [(number, number) for number in range(45)]


def test_joined_recordings_play_on(tmp_path, visible):
    part = clip(tmp_path / "part.ts", 0, 20, codec="libx264").read_bytes()
    (tmp_path / "ir.ts").write_bytes(part * 2)
    assert [pair[0] for pair in paired(tmp_path / "ir.ts", visible)[:40]] == [*range(20)] * 2


def test_frame_folders_pair_by_name_in_natural_order(tmp_path):
    infrared = folder(tmp_path / "ir", 0, set(range(12)) - {3}, "IR{}.png")
    pairs = paired(infrared, folder(tmp_path / "vi", 1, range(12), "VIS{}.png"))
    assert pairs.pop(3) in [(2, 3), (4, 3)]
    assert pairs == [(number, number) for number in range(12) if number != 3]


def test_folders_of_unlike_rates_need_them_stated(tmp_path, visible):
    infrared = folder(tmp_path / "ir", 0, range(15))
    for other in folder(tmp_path / "vi", 1, range(45)), visible:
        with pytest.raises(InputError, match="--infrared-fps"):
            paired(infrared, other)
        assert paired(infrared, other, infrared_fps=10)[30] == (10, 30)


def test_a_frame_of_another_size_is_named(tmp_path):
    infrared, visible = folder(tmp_path / "ir", 0, range(4)), folder(tmp_path / "vi", 1, range(4))
    cv2.imwrite(visible / "2.png", np.zeros((5, 6), np.uint8))
    with pytest.raises(InputError, match="64×48 and of 6×5"):
        paired(infrared, visible)


def test_frames_before_a_bad_one_come_out(tmp_path):
    infrared, visible = folder(tmp_path / "ir", 0, range(5)), folder(tmp_path / "vi", 1, range(5))
    (visible / "3.png").write_bytes(b"")
    frames = fuse_frames(infrared, visible, Fuser("max", extent="overlap"), fps=1)
    assert [next(frames).picture.shape for _ in range(3)] == [(48, 64, 3)] * 3
    with pytest.raises(InputError, match=r"3\.png"):
        next(frames)


@pytest.mark.parametrize(("degrees", "mirror"), [(90, 0), (-90, 0), (180, 0), (0, 1)])
def test_a_turned_recording_is_set_upright(tmp_path, degrees, mirror):
    stored = numbered(40, 0)
    stored[:16] //= 2
    shown = np.rot90(stored, degrees // 90)[:, :: -1 if mirror else 1]

    def turn(_, stream):
        stream.set_display_rotation(degrees, hflip=bool(mirror))

    visible = write_clip(tmp_path / "vi.mp4", [stored], codec="libx264", prepare=turn)
    infrared = write_clip(tmp_path / "ir.nut", [np.zeros(shown.shape, np.uint8)])
    [frame] = fuse_frames(infrared, visible, FUSER)
    assert np.abs(frame.picture - shown.astype(int)).mean() < 2


def test_raw_counts_keep_their_contrast_and_do_not_jump(tmp_path):
    scene = np.tile(np.linspace(29000, 31000, 64).astype(np.uint16), (48, 1))
    hot = scene.copy()
    hot[:16, :16] = 60000
    infrared = write_clip(tmp_path / "ir.mkv", [scene] * 5 + [hot] * 10)
    visible = write_clip(tmp_path / "vi.mkv", [np.zeros((48, 64, 3), np.uint8)] * 15)
    rows = np.array(
        [frame.picture[40, :, 0] for frame in fuse_frames(infrared, visible, FUSER)], int
    )
    assert np.ptp(rows[0]) > 250
    assert np.abs(np.diff(rows, axis=0)).max() <= 1
    fixed = Fuser("max", align="none", range_counts=(29000, 33000))
    assert {f.picture[40, -1, 0] for f in fuse_frames(infrared, visible, fixed)} <= {127, 128}


def test_false_colour_video_is_read_as_heat(tmp_path):
    heat = np.tile(np.linspace(0, 255, 64).astype(np.uint8), (48, 1))
    infrared = write_clip(tmp_path / "ir.mp4", [palette_colours("jet")[heat]] * 3, codec="libx264")
    visible = write_clip(tmp_path / "vi.nut", [np.zeros((48, 64, 3), np.uint8)] * 3)
    for frame in fuse_frames(infrared, visible, FUSER):
        assert np.abs(frame.picture[..., 0] - heat.astype(int)).mean() < 5


@pytest.mark.parametrize("style", ["natural", "heat", "edges"])
def test_a_cropped_result_keeps_its_shape_through_a_gap(tmp_path, visible, style):
    infrared = write_clip(tmp_path / "ir.nut", [np.full((24, 32, 3), 200, np.uint8)] * 3)
    rig = Rig(np.array([[1, 0, 10], [0, 1, 6], [0, 0, 1]]))
    fuser = Fuser("max", align=rig, extent="overlap", style=style)
    assert {f.picture.shape for f in fuse_frames(infrared, visible, fuser)} == {(24, 32, 3)}


def test_alignment_is_solved_once_from_frames_all_over_the_clip(tmp_path):
    seen = []

    class Watched(Fuser):
        def find_rig(self, pairs):
            pairs = list(pairs)
            seen.append([numbers(np.maximum(i.counts, v[..., 0])) for i, v in pairs])
            return super().find_rig(pairs)

    make = partial(clip, count=50, rate=10, codec="libx264")
    list(fuse_frames(make(tmp_path / "ir.mp4", 0), make(tmp_path / "vi.mp4", 1), Watched("max")))
    [samples] = seen
    assert len(set(samples)) == 5
    assert all(thermal == photo for thermal, photo in samples)
    assert samples[-1][0] >= 30


def test_leaving_the_loop_ends_its_threads(tmp_path, visible):
    before = set(threading.enumerate())
    frames = fuse_frames(clip(tmp_path / "ir.nut", 0, 45), visible, FUSER)
    next(frames)
    frames.close()
    assert set(threading.enumerate()) <= before


def test_a_finished_file_at_an_address_keeps_every_frame(tmp_path, visible):
    data = clip(tmp_path / "ir.mp4", 0, 45, codec="libx264", movflags="faststart").read_bytes()

    def answer(request):
        request.send_response(200)
        request.send_header("Content-Length", str(len(data)))
        request.end_headers()
        request.wfile.write(data)

    with serving(answer) as host:
        assert paired(f"http://{host}/ir.mp4", visible) == [(n, n) for n in range(45)]


def test_a_playlist_posing_as_a_video_reaches_no_server(tmp_path, visible):
    requests = []
    with serving(requests.append) as host:
        (tmp_path / "ir.mp4").write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{host}/a.ts\n#EXT-X-ENDLIST\n"
        )
        with pytest.raises(InputError, match=r"ir\.mp4"):
            paired(tmp_path / "ir.mp4", visible)
    assert not requests


def test_a_hot_object_in_a_real_clip_leaves_the_background_calm(data, tmp_path):
    def small(kind):
        frames = read_clip(data / "video" / kind / "0111_1716.mp4")[:12]
        return [
            cv2.resize(picture, (160, 120), interpolation=cv2.INTER_AREA) for _, picture in frames
        ]

    counts = [picture[..., 0].astype(np.uint16) * 8 + 29000 for picture in small("ir")]
    for frame in counts[6:]:
        frame[80:, 120:] = 45000
    infrared, visible = (
        write_clip(tmp_path / "i.nut", counts),
        write_clip(tmp_path / "v.nut", small("vi")),
    )
    frames = fuse_frames(infrared, visible, Fuser("mean", align="none"))
    assert np.abs(np.diff([frame.picture[:, :100].mean() for frame in frames])).max() < 1
