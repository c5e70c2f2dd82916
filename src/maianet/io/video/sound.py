"""Carrying a recording's sound over into the result."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from maianet.errors import needs_extra

with needs_extra("video"):
    import av
    from av.container import InputContainer, OutputContainer

SAMPLE_RATE = 48000


class Sound:
    """Copies every track that browsers can play in this container, and encodes the others anew.

    `origin` is the time in `source` that becomes 0.
    """

    def __init__(self, source: InputContainer, origin: float, output: OutputContainer) -> None:
        self._origin, self._output = origin, output
        playable = ("opus", "vorbis") if output.format.name == "webm" else ("aac", "mp3")
        self._copied: dict[int, av.AudioStream] = {}
        self._encoded: dict[int, av.AudioStream] = {}
        self._last: dict[int, int] = {}
        tracks = tuple(track for track in source.streams.audio if track.cctx is not None)
        for track in tracks:
            if track.cctx.codec.canonical_name in playable:
                self._copied[track.index] = output.add_stream_from_template(track)
            else:
                layout = "mono" if track.cctx.channels == 1 else "stereo"
                self._encoded[track.index] = (
                    output.add_stream("libopus", SAMPLE_RATE, layout=layout)
                    if "opus" in playable
                    else output.add_stream("aac", SAMPLE_RATE, layout=layout)
                )
        self._packets = _readable(source, tracks)
        self._next = next(self._packets, None)

    def copy_until(self, time: float) -> None:
        while (packet := self._next) is not None:
            assert packet.pts is not None
            pts = packet.pts - round(self._origin / float(packet.time_base))
            if pts * packet.time_base >= time:
                return
            if pts > self._last.get(packet.stream_index, pts - 1):  # muxers refuse a step back
                packet.pts = packet.dts = self._last[packet.stream_index] = pts
                self._write(packet)
            self._next = next(self._packets, None)

    def finish(self, time: float) -> None:
        self.copy_until(time)
        for track in self._encoded.values():
            self._output.mux(track.drain())

    def _write(self, packet: av.Packet[av.AudioStream]) -> None:
        if packet.stream_index in self._copied:
            packet.stream = self._copied[packet.stream_index]
            self._output.mux(packet)
            return
        with suppress(av.InvalidDataError):  # a damaged packet becomes a moment's silence
            for frame in packet.decode():
                self._output.mux(self._encoded[packet.stream_index].encode(frame))


def _readable(
    source: InputContainer, tracks: tuple[av.AudioStream, ...]
) -> Iterator[av.Packet[Any]]:
    """Packets up to any break in the file, which the reader of its frames reports."""
    if tracks:
        with suppress(av.FFmpegError):
            yield from (packet for packet in source.demux(tracks) if packet.pts is not None)
