"""Telling a GeoTIFF from other pictures, which needs no optional library."""

from pathlib import Path

_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_GRID_TAGS = ("ModelPixelScaleTag", "ModelTransformationTag")


def is_geotiff(path: Path) -> bool:
    """Whether `path` is a TIFF that places its pixels on a map. A damaged file is not."""
    try:
        with path.open("rb") as file:
            if file.read(4) not in _TIFF_STARTS:
                return False
        import tifffile

        with tifffile.TiffFile(path) as tiff:
            return any(name in tiff.pages.first.tags for name in _GRID_TAGS)
    except Exception:  # The picture reader names the damage.
        return False
