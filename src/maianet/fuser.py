"""One pair through the steps: read, scale the thermal values, align, fuse and colour."""

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from maianet.alignment.geometry import Size
from maianet.alignment.overlay import Overlay
from maianet.alignment.pair import Pair, Sources
from maianet.alignment.policy import choose_rig, folder_rig, resolve
from maianet.alignment.rig import Rig
from maianet.arrays import Picture
from maianet.fusion.catalogue import DEFAULT_MODEL, load_method
from maianet.fusion.looks import apply_style, check_look
from maianet.fusion.method import Steady
from maianet.fusion.thermal import Span, find_span, scale_infrared
from maianet.io.infrared import Infrared
from maianet.io.pictures import Source
from maianet.options import Options


class Fuser:
    """A loaded model with its `Options`. It keeps nothing between calls, so threads can share it.

    >>> fuser = Fuser("fast", style="heat")
    >>> fused = fuser(infrared, visible)

    Under the default `align`, two NumPy arrays of one size are taken as aligned, since checking
    them would take longer than fusing. `find_rig` checks them once for a whole series.
    """

    def __init__(self, model: str | os.PathLike[str] = DEFAULT_MODEL, **options: Any) -> None:
        self.options = chosen = Options(model, **options)
        check_look(chosen.style, chosen.palette, chosen.colour_bar)
        self.align = resolve(chosen.align)
        ends = chosen.range or chosen.range_counts
        self.span = Span(*ends, celsius=bool(chosen.range)) if ends else None
        self.method = load_method(model, chosen.device, chosen.threads, chosen.precision)

    @classmethod
    def from_options(cls, options: Options) -> Fuser:
        return cls(**vars(options))

    def __call__(
        self,
        infrared: Source | Infrared,
        visible: Source | None = None,
        *,
        rig: Rig | None = None,
        span: Span | None = None,
        steady: Steady | None = None,
    ) -> Picture:
        """Fuse arrays, paths or Pillow images into a uint8 array of the visible's size.

        Without `visible`, the photo inside a FLIR file is used. The keywords serve a series:
        its `rig` from `find_rig` or `folder_rig`, its thermal `span`, and its `steady` statistics.
        """
        pair = Pair.read(infrared, visible)
        arrays = isinstance(infrared, np.ndarray) and isinstance(visible, np.ndarray)
        if arrays and pair.may_be_aligned and not (rig or self.align):
            return self._render(pair, None, span, steady)
        return self._render(pair, choose_rig([pair], self.align, rig), span, steady)

    def find_rig(self, pairs: Iterable[Sources]) -> Rig:
        """Apply the `align` option jointly to a few (infrared, visible) pairs of one rig."""
        return choose_rig([Pair.read(*pair) for pair in pairs], self.align)

    def folder_rig(self, pairs: Sequence[Sources]) -> Rig | None:
        """What a few of `pairs` say about all, which need not be of one rig or size."""
        return folder_rig(pairs, self.align)

    def fuse_aligned(
        self,
        infrared: Picture,
        visible: Picture,
        span: Span | None,
        thermal_pixel: float = 1,
        steady: Steady | None = None,
        overlay: Overlay | None = None,
    ) -> Picture:
        """The model and the style alone, on 8-bit pictures of one size. Styles need the `span`."""
        style, palette = self.options.style, self.options.palette
        infrared, visible = np.ascontiguousarray(infrared), np.ascontiguousarray(visible)
        fused = visible if style == "edges" else self.method(infrared, visible, steady)
        if overlay and style != "edges":
            fused = overlay.ease(fused, visible)
        if style == "natural" or span is None:
            return fused
        return apply_style(fused, infrared, visible, style, palette, span, thermal_pixel, steady)

    def _render(
        self, pair: Pair, rig: Rig | None, span: Span | None = None, steady: Steady | None = None
    ) -> Picture:
        options, span = self.options, span or self.span
        grey = scale_infrared(pair.infrared, span)
        if span is None and options.style != "natural":
            span = find_span(pair.infrared)
        if rig is None or (rig.is_identity and pair.sizes[0] == pair.sizes[1]):
            fused = self.fuse_aligned(grey, pair.visible, span, steady=steady)
        else:
            overlay = _overlay(rig, *pair.sizes, options.extent == "overlap")
            grey, under = (
                overlay.warp(rig.straightened(grey, pair.sizes[1])),
                pair.visible[overlay.box],
            )
            fused = self.fuse_aligned(grey, under, span, overlay.thermal_pixel, steady, overlay)
            if options.extent == "full":
                fused = overlay.paste(fused, pair.visible)
        if pair.turns:
            fused = np.ascontiguousarray(np.rot90(fused, pair.turns))
        if span and options.colour_bar:
            from maianet.fusion.colourbar import draw_colour_bar

            draw_colour_bar(fused, options.style, options.palette, span)
        return fused


def fuse(
    infrared: Source | Infrared,
    visible: Source | None = None,
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    **options: Any,
) -> Picture:
    """Fuse one pair as `maianet fuse` does, into a uint8 array of the visible's size.

    The result is RGB, or grey for a grey visible in the natural style. For many, keep a `Fuser`.

    >>> fuse("ir.png", "vi.png").shape
    (480, 640, 3)
    """
    fuser, pair = Fuser(model, **options), Pair.read(infrared, visible)
    return fuser._render(pair, choose_rig([pair], fuser.align))


@lru_cache(maxsize=1)
def _overlay(rig: Rig, infrared: Size, visible: Size, crop: bool) -> Overlay:
    return Overlay(rig.matrix, infrared, visible, crop)
