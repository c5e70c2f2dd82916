import io
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import numpy as np
import pytest

from maianet import Fuser, InputError, OutputError, fuse_frames
from maianet.io.video.timing import Timing
from maianet.jobs.video import fuse_video
from tests.clips import Camera, numbered, numbers, read_clip, run, serving, wait_for, write_clip

FUSER = Fuser("max", align="none")


@pytest.fixture
def cameras():
    return Camera(0, rate=10), Camera(1, rate=30)


@pytest.fixture
def addresses(cameras):
    with serving(cameras[0]) as infrared, serving(cameras[1]) as visible:
        yield [f"http://me:secret@{host}/video?key=secret" for host in (infrared, visible)]
        for camera in cameras:
            camera.on = False


def tenths_between(earlier, later):
    return (later - earlier + 25) % 50 - 25


def test_a_slow_reader_gets_fresh_frames(addresses):
    with closing(fuse_frames(*addresses, FUSER)) as frames:
        next(frames)
        time.sleep(1.5)
        seconds, picture = next(frames)
        assert all(tenths_between(number, Camera.now()) < 7 for number in numbers(picture))
        assert seconds > 1


@pytest.mark.parametrize("late", [0, 1])
def test_an_offset_holds_the_earlier_camera_back(cameras, addresses, late):
    cameras[late].lag = 0.8
    with closing(fuse_frames(*addresses, FUSER, offset=0.8 if late else -0.8)) as frames:
        apart = [tenths_between(*numbers(frame.picture)) for frame in islice(frames, 10)]
    assert abs(np.median(apart)) <= 2


@pytest.mark.parametrize("lost", [0, 1])
def test_a_lost_camera_is_picked_up_again(cameras, addresses, tmp_path, lost):
    said = []

    def notify(line):
        said.append(line)
        cameras[lost].on = True

    def progress(*_):
        cameras[lost].on = bool(said)
        if any("is back" in line for line in said):
            raise KeyboardInterrupt

    fuse_video(*addresses, tmp_path / "out.mp4", FUSER, progress=progress, notify=notify)
    assert said[0].startswith(("infrared", "visible")[lost])
    assert said[0].endswith("was lost. Reconnecting.")
    assert "secret" not in str(said)
    assert read_clip(tmp_path / "out.mp4")[-1][0] > 0.4


def test_a_camera_that_stays_away_ends_the_run_with_a_playable_file(cameras, addresses, tmp_path):
    def switch_off(*_):
        cameras[1].on = False

    output = tmp_path / "out.mp4"
    report = fuse_video(*addresses, output, FUSER, Timing(reconnect=0.2), progress=switch_off)
    assert "did not come back within 0.2 s" in str(report.stop)
    assert len(read_clip(output)) == report.frames
    with pytest.raises(OutputError, match="--overwrite"):  # it cannot be made again
        fuse_video(*addresses, output, FUSER)


def test_a_refusal_shows_no_password(cameras, addresses):
    cameras[0].on = False
    with pytest.raises(InputError, match="cannot be opened") as caught:
        next(fuse_frames(*addresses, FUSER))
    assert "secret" not in str(caught.value)
    assert caught.value.__suppress_context__


def test_live_does_not_pair_with_a_recording(addresses, tmp_path):
    with pytest.raises(InputError, match="two of a kind"):
        next(fuse_frames(addresses[0], write_clip(tmp_path / "v.nut", [numbered(0, 1)]), FUSER))


def test_a_stream_goes_out_and_comes_back_after_a_loss(addresses):
    def receive():
        server.accept()[0].close()
        with server.accept()[0] as connection, connection.makefile("rb") as file:
            return file.read()

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        server.settimeout(30)
        received = pool.submit(receive)
        output = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        fuse_video(*addresses, output, FUSER, Timing(duration=2))
        frames = read_clip(io.BytesIO(received.result()))
    assert len(frames) > 3
    assert abs(tenths_between(*numbers(frames[-1][1]))) <= 3


def test_a_killed_recording_plays(addresses, tmp_path):
    output = tmp_path / "out.mp4"
    process = run(*addresses, "-o", output, "--align", "none")
    wait_for(lambda: output.exists() and output.read_bytes().count(b"mdat") > 0)
    process.send_signal(signal.SIGKILL)
    assert b"secret" not in process.communicate()[1]
    assert len(read_clip(output)) >= 10
