"""Video: speed against decoding and encoding alone, memory over a long clip, and flicker."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np

from benchmarks.timing import Row, peak_megabytes, race, seconds
from maianet import Fuser, fuse_frames
from maianet.io.video.writer import H264
from maianet.jobs.video import fuse_video


def run(data: Path, full: bool = False) -> Iterator[Row]:
    clips = [data / "video" / kind / "0111_1716.mp4" for kind in ("ir", "vi")]
    with TemporaryDirectory() as folder:
        root = Path(folder)
        for repeats in 1, 10:
            inputs = [_repeat(clip, root / f"{clip.parent.name}.mp4", repeats) for clip in clips]
            yield from _speed(*inputs, root, rounds=3 if full or repeats == 1 else 1)
        if full:
            for clip in sorted((data / "video/ir").glob("*.mp4")):
                yield from flicker(clip, data / "video/vi" / clip.name, root, Fuser())


def _speed(infrared: Path, visible: Path, root: Path, rounds: int) -> Iterator[Row]:
    fuser, output = Fuser(), root / "out.mp4"
    with av.open(visible) as container:
        length, size = container.duration / av.time_base, f"{container.streams[0].frames} frames"
    times = race(
        {
            "fuse": partial(fuse_video, infrared, visible, output, fuser),
            "codecs": partial(transcode, infrared, visible, root / "plain.mp4"),
        },
        rounds,
    )
    peak = []
    whole = seconds(lambda: peak.append(peak_megabytes("fuse", infrared, visible, "-o", output)))
    note = (
        f"{times['fuse'] / times['codecs']:.2f}× decoding both and encoding one; "
        f"{length / times['fuse']:.1f}× real time; {peak[0]:.0f} MB"
    )
    yield Row("fuse a 640×480 video", size, times["fuse"], whole, note)
    iterate = seconds(lambda: deque(fuse_frames(infrared, visible, fuser), maxlen=0))
    yield Row("fuse_frames", size, iterate)


def transcode(infrared: Path, visible: Path, output: Path) -> None:
    """The yardstick: the same codecs, settings and threads, with no colour conversion."""
    with av.open(infrared) as first, av.open(visible) as second, av.open(output, "w") as result:
        source = second.streams.video[0]
        stream = result.add_stream("libx264", source.average_rate, H264)
        stream.cctx.width, stream.cctx.height = source.cctx.width, source.cctx.height
        for each in first.streams.video[0], source, stream:
            each.cctx.thread_type = "AUTO"
        for _, frame in zip(first.decode(video=0), second.decode(video=0), strict=True):
            frame.pict_type = 0
            result.mux(stream.encode(frame))
        result.mux(stream.drain())


def flicker(infrared: Path, visible: Path, root: Path, fuser: Fuser) -> Iterator[Row]:
    """The largest step in the mean grey of the left half, when heat enters on the right.

    The heat covers a sixteenth of frames 30 to 59. It is white in the 8-bit clip, and eight times
    the scene's range above it in a 16-bit copy.
    """
    with av.open(infrared) as first, av.open(visible) as second:
        rate = first.streams.video[0].average_rate
        thermal = [f.to_ndarray(format="gray") for f in islice(first.decode(video=0), 90)]
        photos = [f.to_ndarray(format="rgb24") for f in islice(second.decode(video=0), 90)]
    raw = [frame.astype(np.uint16) * 8 + 29000 for frame in thermal]
    for frames, heat, layout in (thermal, 255, "gray"), (raw, 47000, "gray16le"):
        with av.open(root / "hot.nut", "w") as container:
            stream = container.add_stream("rawvideo", rate)
            stream.cctx.height, stream.cctx.width = frames[0].shape
            stream.cctx.pix_fmt = layout
            for number, frame in enumerate(frames):
                if 30 <= number < 60:
                    frame[240:360, 460:620] = heat
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, layout)))
        fused = (frame.picture for frame in fuse_frames(root / "hot.nut", visible, fuser))
        singly = map(fuser, frames, photos, strict=True)
        steady, alone, source = map(_jump, (islice(fused, 90), singly, photos))
        note = f"jump {steady:.2f} levels; frame by frame {alone:.2f}; the visible {source:.2f}"
        yield Row("flicker", f"{infrared.stem}, {8 * frames[0].itemsize}-bit", note=note)


def _jump(pictures: Iterator[np.ndarray]) -> float:
    return float(np.abs(np.diff([picture[:, :320].mean() for picture in pictures])).max())


def _repeat(clip: Path, path: Path, repeats: int) -> Path:
    with av.open(path, "w") as result:
        for repeat in range(repeats):
            with av.open(clip) as container:
                source = container.streams.video[0]
                stream = result.streams[0] if repeat else result.add_stream_from_template(source)
                for packet in container.demux(source):
                    if packet.size:
                        packet.pts += repeat * source.duration
                        packet.dts += repeat * source.duration
                        packet.stream = stream
                        result.mux(packet)
    return path
