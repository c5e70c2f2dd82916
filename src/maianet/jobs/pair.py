"""One pair of files, or one camera file, fused into one file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from maianet.alignment.rig import Rig
from maianet.fuser import Fuser
from maianet.fusion.thermal import Span
from maianet.io.encoding import check_format
from maianet.io.geotiff import is_geotiff
from maianet.io.metadata import read_metadata
from maianet.io.outputs import check_distinct, check_output
from maianet.io.pictures import write_picture


@dataclass(frozen=True)
class Saving:
    """How results are written. `suffix` is the format of those that go into a folder."""

    overwrite: bool = False
    strip_metadata: bool = False
    suffix: str = ".png"


def fuse_pair(
    infrared: Path,
    visible: Path | None,
    output: Path,
    fuser: Fuser,
    saving: Saving = Saving(),
    *,
    rig: Rig | None = None,
    span: Span | None = None,
    stamp: str | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> None:
    """Fuse into `output`, which carries the visible's metadata.

    Without `visible`, the photo inside `infrared` is used. Two GeoTIFFs give a GeoTIFF.
    """
    if visible and is_geotiff(infrared) and is_geotiff(visible):
        from maianet.jobs.mosaic import fuse_mosaics

        overwrite, strip = saving.overwrite, saving.strip_metadata
        fuse_mosaics(
            infrared,
            visible,
            output,
            fuser,
            overwrite,
            progress,
            span=span,
            strip_metadata=strip,
            stamp=stamp,
        )
        return
    if visible:
        check_distinct(infrared, visible)
    check_format(output)
    check_output(output, filter(None, (infrared, visible)), saving.overwrite)
    fused = fuser(infrared, visible, rig=rig, span=span)
    write_picture(output, fused, read_metadata(visible or infrared, saving.strip_metadata), stamp)
