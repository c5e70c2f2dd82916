import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maianet.io.video.places import is_video, shown


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("rtsp://admin:secret@127.0.0.1:554/live", "rtsp://127.0.0.1:554/..."),
        ("rtmp://127.0.0.1/app/secret", "rtmp://127.0.0.1/..."),
        ("srt://127.0.0.1:9000?passphrase=secret", "srt://127.0.0.1:9000/..."),
        ("udp://[::1]:5000", "udp://[::1]:5000"),
        ("rtsp:/admin:secret@127.0.0.1", "rtsp:...@127.0.0.1"),
        ("clips/me@home.mp4", "clips/me@home.mp4"),
    ],
)
def test_messages_keep_only_scheme_and_host(place, expected):
    assert shown(place) == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"@:/?#%&= \n", "Z"]), max_size=8).map("".join))
def test_no_part_of_a_password_is_shown(password):
    for form in "rtsp://me:{}@host/a", "http://host/a?key={}", "rtsp://host/password={}&a=1":
        assert "Z" not in shown(form.format(password))


def test_video_is_told_by_name(tmp_path):
    (tmp_path / "frames.mp4").mkdir()
    assert all(map(is_video, ["a.MP4", "a.mpeg", "rtsp://h/a", "camera:0", "/dev/video1", "-"]))
    assert not any(map(is_video, ["a.png", "mp4", "C://a.png", tmp_path / "frames.mp4"]))
