"""Small clips and loopback streams whose pixels say which frame they are."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import cv2
import numpy as np

TICK = Fraction(1, 90000)
MAIANET = (sys.executable, "-m", "maianet")


def numbered(number, side):
    """Black, but for the level 40 + 4 × `number` on the left (0) or the right (1)."""
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:, 32 * side : 32 * side + 32] = 40 + 4 * (number % 50)
    return picture


def numbers(picture):
    """The infrared's and the visible's number in a maximum of `numbered` frames; None for black."""
    levels = picture[8:40, 8:24].mean(), picture[8:40, 40:56].mean()
    return tuple(round((level - 39.5) / 4) if level > 20 else None for level in levels)


def write_clip(
    path, pictures, rate=30, times=None, codec="ffv1", sound=None, prepare=None, **muxer
):
    """`sound` names the codec of a tone that begins half a second in."""
    times = times or [number / rate for number in range(len(pictures))]
    deep = pictures[0].dtype == np.uint16
    with av.open(path, "w", container_options=muxer) as container:
        options = {"crf": "8", "preset": "veryfast", "g": "10"} if codec == "libx264" else {}
        stream = container.add_stream(codec, rate, options)
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        stream.cctx.pix_fmt = "gray16le" if deep else "bgr0" if codec == "ffv1" else "yuv420p"
        stream.cctx.time_base = tick = Fraction(1, rate) if codec == "mpeg4" else TICK
        track = container.add_stream(sound, 48000, layout="mono") if sound else None
        if prepare:
            prepare(container, stream)
        for seconds, picture in zip(times, pictures, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "gray16le" if deep else "rgb24")
            frame.pts, frame.time_base = round(seconds / tick), tick
            frame.duration = round(1 / (rate * tick))
            container.mux(stream.encode(frame))
        container.mux(stream.drain())
        if track:
            clock = np.arange(int(48000 * len(pictures) / rate), dtype=np.float32)[None] / 48000
            tone = 0.5 * np.sin(2 * np.pi * 440 * clock) * (clock >= 0.5)
            frame = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
            frame.sample_rate, frame.pts, frame.time_base = 48000, 0, Fraction(1, 48000)
            container.mux(track.encode(frame) + track.drain())
    return path


def read_clip(source):
    """(time, RGB picture) for every frame."""
    with av.open(source) as container:
        return [(f.time, f.to_ndarray(format="rgb24")) for f in container.decode(video=0)]


def run(*arguments, **options):
    """`maianet fuse --model max ARGUMENTS`, in a process of its own."""
    return subprocess.Popen(
        [*MAIANET, "fuse", "--model", "max", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        **options,
    )


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def serving(answer):
    """An HTTP server on loopback, whose `answer(request)` may write until the client leaves."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(ConnectionError):
                answer(self)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


class Camera:
    """An `answer` that sends Motion JPEG. Its frames are numbered in tenths of a second."""

    def __init__(self, side, rate=20, lag=0):
        self.side, self.rate, self.lag, self.on = side, rate, lag, True

    @staticmethod
    def now(lag=0):
        return int((time.monotonic() - lag) * 10) % 50

    def __call__(self, request):
        if not self.on:
            return request.send_error(503)
        request.send_response(200)
        request.send_header("Content-Type", "multipart/x-mixed-replace;boundary=frame")
        request.end_headers()
        while self.on:
            data = cv2.imencode(".jpg", numbered(self.now(self.lag), self.side))[1].tobytes()
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(data)}\r\n\r\n"
            request.wfile.write(head.encode() + data + b"\r\n")
            time.sleep(1 / self.rate)
        return None
