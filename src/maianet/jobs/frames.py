"""Fusing footage frame by frame, with one alignment and without flicker."""

import os
from collections.abc import Callable, Generator
from contextlib import closing, nullcontext, suppress
from functools import lru_cache
from typing import NamedTuple, cast

import cv2

from maianet.alignment.geometry import size_of
from maianet.alignment.overlay import Overlay
from maianet.alignment.rig import Rig
from maianet.arrays import Picture
from maianet.errors import InputError
from maianet.fuser import Fuser
from maianet.fusion.steady import SteadySpan, SteadyStatistics
from maianet.io.decoding import Pixels
from maianet.io.falsecolour import find_reader
from maianet.io.infrared import Infrared
from maianet.io.video.footage import Footage, open_footage
from maianet.io.video.pixels import Planes
from maianet.io.video.timing import Frame, Moment, Timing, clock
from maianet.jobs.workers import ahead

ALIGNMENT_FRAMES = 5


class FusedFrame(NamedTuple):
    """A fused picture, `time` seconds after the first."""

    time: float
    picture: Picture


def fuse_frames(
    infrared: str | os.PathLike[str],
    visible: str | os.PathLike[str],
    fuser: Fuser | None = None,
    *,
    offset: float = 0,
    fps: float | None = None,
    infrared_fps: float | None = None,
    reconnect: float = Timing.reconnect,
) -> Generator[FusedFrame]:
    """Fuse two videos, folders of frames, cameras or streams, one visible frame at a time.

    Damaged footage gives its good frames, and then raises `InputError`.

    >>> for time, picture in fuse_frames("ir.mp4", "vi.mp4", Fuser(style="heat")):
    ...     show(picture)
    """
    timing = Timing(offset, fps=fps, infrared_fps=infrared_fps, reconnect=reconnect)
    fuser = fuser or Fuser()
    with open_footage(infrared, visible, "visible", timing, notify=lambda _: None) as footage:
        with closing(fuse_footage(footage, fuser)) as frames:
            yield from (FusedFrame(time, fused.picture) for time, fused in frames)
        if footage.problems:
            raise InputError(footage.problems[0])


def fuse_footage(
    footage: Footage, fuser: Fuser, notify: Callable[[str], None] = lambda _: None
) -> Generator[tuple[float, Planes]]:
    """`notify` hears when the infrared ends or pauses, and the visible goes on alone."""
    loader = _Loader(footage)
    rig, box = _align(footage, fuser, loader)
    steady, steady_span, was_alone = SteadyStatistics(), SteadySpan(), False
    loaded = (loader(moment) for moment in footage.moments())
    # A live frame is fetched only when it can be fused, or it would grow stale in the queue.
    with closing(loaded if footage.encoding.live else ahead(loaded)) as frames:
        for time, infrared, visible, chroma, weight in frames:
            if weight == 0 and not was_alone:
                notify(
                    f"{footage.infrared.name}: has no frames from {clock(time)}. "
                    "The visible is shown alone there."
                )
            was_alone = weight == 0
            if weight < 1:
                picture = alone = visible[box]
                if alone.ndim == 2 and fuser.options.style != "natural":
                    picture = alone = cast(Picture, cv2.cvtColor(alone, cv2.COLOR_GRAY2RGB))
            if weight > 0:
                steady.time = time
                is_scaled = fuser.span or infrared.counts.dtype == "uint8"
                span = None if is_scaled else steady_span(infrared, time)
                picture = fuser(infrared, visible, rig=rig, span=span, steady=steady)
            if 0 < weight < 1:
                picture = cast(Picture, cv2.addWeighted(picture, weight, alone, 1 - weight, 0))
            yield time, Planes(picture, chroma)


class _Loaded(NamedTuple):
    time: float
    infrared: Infrared
    visible: Picture
    chroma: tuple[Picture, ...]
    weight: float


class _Loader:
    """Loads moments. A false-colour palette is identified once, so that it cannot flicker."""

    def __init__(self, footage: Footage) -> None:
        self._names = footage.infrared.name, footage.visible.name
        self._reader: Callable[[Pixels], Pixels] | None = None
        self._sizes: tuple[tuple[int, ...], ...] | None = None
        self._infrared = lru_cache(maxsize=1)(self._read_infrared)  # a slow camera's frames repeat

    def __call__(self, moment: Moment) -> _Loaded:
        infrared, visible = self._infrared(moment.infrared), moment.visible.load()
        visible, chroma = visible if isinstance(visible, Planes) else Planes(visible)
        sizes = infrared.counts.shape, visible.shape[:2]
        self._sizes = self._sizes or sizes
        for name, size, first in zip(self._names, sizes, self._sizes, strict=True):
            if size != first:
                raise InputError(
                    f"{name}: has frames of {first[1]}×{first[0]} and of {size[1]}×{size[0]}. "
                    "A video needs one size."
                )
        return _Loaded(moment.visible.time, infrared, visible, chroma, moment.weight)

    def _read_infrared(self, frame: Frame) -> Infrared:
        pixels = frame.load()
        if isinstance(pixels, Infrared):
            return pixels
        if pixels.ndim == 3:
            self._reader = self._reader or find_reader(pixels, self._names[0])
            pixels = self._reader(pixels)
        return Infrared(pixels, self._names[0])


def _align(footage: Footage, fuser: Fuser, loader: _Loader) -> tuple[Rig, tuple[slice, slice]]:
    """The footage's rig, and the part of the visible that the result shows."""
    samples: list[_Loaded] = []
    for moment in footage.samples(ALIGNMENT_FRAMES if fuser.align in (None, "auto") else 1):
        # A bad frame further on must not cost the good ones before it.
        with suppress(InputError) if samples else nullcontext():
            samples.append(loader(moment))
    if not samples:
        raise InputError(
            f"{footage.infrared.name} and {footage.visible.name} have no good frames in common."
        )
    rig = fuser.find_rig((sample.infrared, sample.visible) for sample in samples)
    if fuser.options.extent == "full":
        return rig, (slice(None), slice(None))
    sizes = size_of(samples[0].infrared.counts), size_of(samples[0].visible)
    return rig, Overlay(rig.matrix, *sizes, crop=True).box
