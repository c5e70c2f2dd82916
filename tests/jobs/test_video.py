import io
import os
import signal

import av
import cv2
import numpy as np
import pytest

from maianet import Fuser, InputError, OutputError
from maianet.io.video.timing import Timing
from maianet.jobs.pair import Saving
from maianet.jobs.video import fuse_video
from tests.clips import names, numbered, numbers, read_clip, run, wait_for, write_clip

FUSER = Fuser("max", align="none")
PHOTOS = [numbered(number, 1) for number in range(45)]


@pytest.fixture(scope="module")
def infrared(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "ir.nut"
    return write_clip(path, [numbered(number, 0) for number in range(45)])


@pytest.fixture(scope="module")
def visible(infrared):
    return write_clip(infrared.with_name("vi.mp4"), PHOTOS, codec="libx264", sound="aac")


def tone(path):
    """The sound's codec, when its tone begins and when it ends, from the first frame."""
    with av.open(path) as container:
        frames, name = list(container.decode(audio=0)), container.streams.audio[0].cctx.name
    loud = [frame for frame in frames if np.abs(frame.to_ndarray()).max() > 0.2]
    zero = read_clip(path)[0][0]
    return name, loud[0].time - zero, loud[-1].time - zero


def interrupt_at(seconds):
    def progress(done, _):
        if done >= seconds:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm", ".ts"])
def test_every_container_has_all_frames_and_the_sound(infrared, visible, tmp_path, suffix):
    output = tmp_path / f"out{suffix}"
    for _ in range(2):  # our own result is replaced without --overwrite
        assert fuse_video(infrared, visible, output, FUSER).frames == 45
    assert [numbers(picture) for _, picture in read_clip(output)] == [(n, n) for n in range(45)]
    assert tone(output)[1:] == pytest.approx((0.5, 1.5), abs=0.04)
    assert names(tmp_path) == [output.name]


def test_an_mp4_is_as_browsers_want_it(tmp_path):
    odd = [np.full((47, 63, 3), (200, 30, 60), np.uint8)] * 30
    infrared = write_clip(tmp_path / "ir.nut", [0 * odd[0]] * 30)
    visible = write_clip(tmp_path / "vi.mkv", odd, sound="pcm_s16le")
    fuse_video(infrared, visible, output := tmp_path / "out.mp4", FUSER)
    with av.open(output) as container:
        codec = container.streams.video[0].cctx
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 64, 48)
    assert output.read_bytes().index(b"moov") < output.read_bytes().index(b"mdat")
    assert tone(output) == ("aac", pytest.approx(0.5, abs=0.04), pytest.approx(1, abs=0.04))
    assert read_clip(output)[0][1].mean((0, 1)) == pytest.approx((200, 30, 60), abs=3)


@pytest.mark.parametrize("matrix", [1, 2, 6])
def test_the_visible_s_colours_survive(tmp_path, matrix):
    def tag(_, stream):
        stream.cctx.colorspace = matrix

    red = [np.full((48, 64, 3), (200, 30, 60), np.uint8)]
    visible = write_clip(tmp_path / "vi.mp4", red, codec="libx264", prepare=tag)
    fuse_video(write_clip(tmp_path / "ir.nut", [0 * red[0]]), visible, tmp_path / "out.mp4", FUSER)
    before, after = (read_clip(path)[0][1].mean((0, 1)) for path in (visible, tmp_path / "out.mp4"))
    assert after == pytest.approx(before, abs=3)


@pytest.mark.parametrize("layout", ["yuv420p", "yuvj420p", "yuv444p", "yuv420p10le"])
def test_passing_chroma_through_equals_fusing_in_rgb(tmp_path, layout):
    def prepare(_, stream):
        stream.cctx.pix_fmt = layout
        stream.set_display_rotation(90)

    corners = np.array([[(150, 60, 60), (30, 90, 40)], [(50, 60, 140), (200, 200, 200)]], np.uint8)
    photo = cv2.resize(corners, (70, 48))
    visible = write_clip(tmp_path / "vi.mp4", [photo], codec="libx264", prepare=prepare)
    infrared = write_clip(tmp_path / "ir.nut", [np.full((70, 48, 3), 130, np.uint8)])
    fuse_video(infrared, visible, tmp_path / "out.mp4", FUSER)
    wanted = FUSER(np.full((70, 48), 130, np.uint8), np.rot90(photo))
    assert np.abs(read_clip(tmp_path / "out.mp4")[0][1] - wanted.astype(int)).mean() < 2.5


def test_uneven_timing_is_kept(infrared, tmp_path):
    times = np.cumsum([0, *np.random.default_rng(0).uniform(0.01, 0.06, 29)]).tolist()
    visible = write_clip(tmp_path / "vi.mp4", PHOTOS[:30], times=times, codec="libx264")
    fuse_video(infrared, visible, tmp_path / "out.mp4", FUSER)
    assert [time for time, _ in read_clip(tmp_path / "out.mp4")] == pytest.approx(times, abs=1e-4)


@pytest.mark.parametrize("strip", [False, True])
def test_place_is_kept_unless_stripped(infrared, tmp_path, strip):
    def locate(container, _):
        container.metadata["location"] = "+48.8577+002.2950/"

    visible = write_clip(tmp_path / "vi.mp4", PHOTOS[:2], codec="libx264", prepare=locate)
    fuse_video(infrared, visible, tmp_path / "out.mp4", FUSER, saving=Saving(strip_metadata=strip))
    with av.open(tmp_path / "out.mp4") as container:
        assert container.metadata.get("location") == (None if strip else "+48.8577+002.2950/")


def test_duration_cuts_picture_and_sound(infrared, visible, tmp_path):
    fuse_video(infrared, visible, tmp_path / "out.mp4", FUSER, Timing(duration=1))
    assert len(read_clip(tmp_path / "out.mp4")) == 30
    assert tone(tmp_path / "out.mp4")[2] == pytest.approx(1, abs=0.04)


def test_a_stopped_run_plays_and_spares_an_earlier_result(infrared, visible, tmp_path):
    output = tmp_path / "out.mp4"
    report = fuse_video(infrared, visible, output, FUSER, progress=interrupt_at(0.99))
    assert str(report) == f"Stopped at 0:01.03. {output} has the 31 frames before that."
    assert tone(output)[2] == pytest.approx(1.03, abs=0.04)
    report = fuse_video(infrared, visible, output, FUSER, progress=interrupt_at(0.1))
    assert report.output == str(tmp_path / "out.partial.mp4")
    assert [len(read_clip(path)) for path in (output, report.output)] == [31, 4]


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
@pytest.mark.parametrize("side", [0, 1])
def test_a_cut_off_input_leaves_its_good_part(tmp_path, suffix, side):
    noise = np.random.default_rng(0).integers(0, 255, (60, 48, 64, 1), np.uint8).repeat(3, 3)
    muxer = {"movflags": "faststart"} if suffix == ".mp4" else {}
    codec = "mpeg4" if suffix == ".avi" else "libx264"
    inputs = [write_clip(tmp_path / f"{n}{suffix}", noise, codec=codec, **muxer) for n in "iv"]
    os.truncate(inputs[side], inputs[side].stat().st_size // 2)
    report = fuse_video(*inputs, tmp_path / "out.mp4", FUSER)
    assert f"{inputs[side]}: is damaged or cut off at" in str(report.stop)
    assert 10 < len(read_clip(tmp_path / "out.mp4")) == report.frames < 35


def test_damage_in_the_middle_is_left_out_and_named(infrared, visible, tmp_path):
    with av.open(visible) as container:
        packet = list(container.demux(video=0))[14]
    data = bytearray(visible.read_bytes())
    data[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    (damaged := tmp_path / "vi.mp4").write_bytes(data)
    report = fuse_video(infrared, damaged, tmp_path / "out.mp4", FUSER)
    assert "is damaged from 0:00.40 to 0:00.6" in report.problems[0]
    frames = [(round(time * 30), *numbers(picture)) for time, picture in read_clip(report.output)]
    assert frames[-25:] == [(n, n, n) for n in range(20, 45)]
    assert all(len(set(frame)) == 1 for frame in frames)


def test_frames_go_into_a_folder_and_replace_a_longer_clip(infrared, visible, tmp_path):
    fuse_video(infrared, visible, tmp_path / "out", FUSER)
    fuse_video(infrared, visible, tmp_path / "out", FUSER, Timing(duration=0.09))
    assert names(tmp_path / "out") == ["000001.png", "000002.png", "000003.png"]
    assert numbers(cv2.imread(tmp_path / "out/000003.png")) == (2, 2)


def test_inputs_and_other_people_s_videos_are_safe(infrared, visible, tmp_path):
    (theirs := tmp_path / "theirs.mp4").write_bytes(visible.read_bytes())
    with pytest.raises(OutputError, match="--overwrite"):
        fuse_video(infrared, visible, theirs, FUSER)
    (tmp_path / "link.mp4").symlink_to(visible)
    with pytest.raises(OutputError, match="is an input"):
        fuse_video(infrared, visible, tmp_path / "link.mp4", FUSER, saving=Saving(overwrite=True))
    assert theirs.read_bytes() == visible.read_bytes()
    assert fuse_video(infrared, visible, theirs, FUSER, saving=Saving(overwrite=True)).frames == 45


@pytest.mark.parametrize("content", [b"", b"no video" * 99])
def test_a_file_that_is_no_video_leaves_nothing(visible, tmp_path, content):
    (tmp_path / "ir.mp4").write_bytes(content)
    with pytest.raises(InputError, match=r"ir\.mp4: cannot be opened"):
        fuse_video(tmp_path / "ir.mp4", visible, tmp_path / "out.mp4", FUSER)
    assert names(tmp_path) == ["ir.mp4"]


def test_clips_with_no_time_in_common_leave_nothing(infrared, visible, tmp_path):
    with pytest.raises(InputError, match="no time in common"):
        fuse_video(infrared, visible, tmp_path / "out.mp4", FUSER, Timing(offset=9))
    assert not names(tmp_path)


def test_a_pipe_gets_video_and_nothing_else(infrared, visible):
    video, said = run(infrared, visible, "-o", "-", "--align", "none").communicate()
    assert len(read_clip(io.BytesIO(video))) == 45
    assert said == b"-: 45 frames, 0:01.50.\n"


@pytest.fixture(scope="module")
def long_clips(infrared):
    return [write_clip(infrared.with_name(f"{n}.nut"), [numbered(n, n)] * 2000) for n in (0, 1)]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_a_playable_file_or_none(long_clips, tmp_path, how):
    output = tmp_path / "out" / "fused.mp4"
    # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
    hear = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    process = run(*long_clips, "-o", output, "--align", "none", preexec_fn=hear)
    wait_for(lambda: list(output.parent.glob(".*")))
    process.send_signal(how)
    said = process.communicate()[1].decode()
    if how == signal.SIGKILL:
        assert not output.exists()
        fuse_video(*long_clips, output, FUSER, Timing(duration=0.1))
    else:
        assert process.returncode == 130
        assert said.startswith("Stopped at ")
        assert f" the {len(read_clip(output))} frame" in said
    assert names(output.parent) == [output.name]
