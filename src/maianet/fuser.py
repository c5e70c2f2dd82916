"""One pair through the steps: read, scale the thermal values, align, fuse and colour."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from maianet.alignment.overlay import Overlay
from maianet.alignment.pair import Pair, Sources
from maianet.alignment.policy import choose_rig, resolve
from maianet.alignment.rig import Rig
from maianet.arrays import Picture
from maianet.fusion.catalogue import DEFAULT_MODEL, load_method
from maianet.fusion.method import Steady
from maianet.fusion.thermal import Span, scale_infrared
from maianet.io.infrared import Infrared
from maianet.io.pictures import Source
from maianet.options import Options


class Fuser:
    """A loaded model with its options. It keeps no state between calls, so threads can share it."""

    def __init__(self, model: str | os.PathLike[str] = DEFAULT_MODEL, **options: Any) -> None:
        self.options = chosen = Options(model, **options)
        self.align = resolve(chosen.align)
        ends = chosen.range or chosen.range_counts
        self.span = Span(*ends, celsius=bool(chosen.range)) if ends else None
        self.method = load_method(model, chosen.device, chosen.threads, chosen.precision)

    @classmethod
    def from_options(cls, options: Options) -> "Fuser":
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
        pair = Pair.read(infrared, visible)
        rig = choose_rig([pair], rig or self.align)
        grey = scale_infrared(pair.infrared, span or self.span)
        if rig.is_identity:
            return self.method(grey, pair.visible, steady)
        overlay = Overlay(rig.matrix, *pair.sizes, crop=self.options.extent == "overlap")
        fused = self.method(overlay.warp(grey), pair.visible[overlay.box].copy(), steady)
        return fused if self.options.extent == "overlap" else overlay.paste(fused, pair.visible)

    def find_rig(self, pairs: Iterable[Sources]) -> Rig:
        return choose_rig([Pair.read(*pair) for pair in pairs], self.align)

    def folder_rig(self, pairs: Sequence[Sources]) -> Rig | None:
        return None


def fuse(infrared: Source | Infrared, visible: Source | None = None, **options: Any) -> Picture:
    """Fuse one pair."""
    return Fuser(**options)(infrared, visible)
