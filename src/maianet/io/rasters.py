"""Reading and writing GeoTIFFs window by window, with what they mark as no data."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from maianet.alignment.geometry import Matrix, translation
from maianet.arrays import Floats, Picture
from maianet.errors import InputError, needs_extra
from maianet.io.atomic import atomic_path
from maianet.io.decoding import Pixels
from maianet.io.outputs import mark

with needs_extra("geo"):
    import rasterio
    from rasterio import Affine
    from rasterio._err import CPLE_BaseError
    from rasterio.enums import ColorInterp, MaskFlags, Resampling
    from rasterio.errors import CRSError, RasterioError
    from rasterio.vrt import WarpedVRT
    from rasterio.warp import calculate_default_transform
    from rasterio.windows import Window

MAX_SIDE = 200_000
type Mask = NDArray[np.bool_]
type Box = tuple[int, int, int, int]
"""Left, top, right and bottom, the last two exclusive."""

_RGB = ColorInterp.red, ColorInterp.green, ColorInterp.blue
_ZEROS = {"c": 0, "celsius": 0, "k": 273.15, "kelvin": 273.15}
_GDAL = {
    "GDAL_CACHEMAX": 384 << 20,
    "GDAL_NUM_THREADS": "ALL_CPUS",
    "GDAL_TIFF_INTERNAL_MASK": True,
    # A side file can name any other source, even a remote one, so none is read or written.
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_PAM_ENABLED": False,
}


class Raster:
    """An open GeoTIFF, as a grey or RGB picture and a mask of where it has data."""

    def __init__(self, dataset: Any, name: str, source: Any = None) -> None:
        """`source` is the file's own dataset, if `dataset` is a warped view of it."""
        self.dataset, self.name, self._source = dataset, name, source or dataset
        self.size: tuple[int, int] = dataset.width, dataset.height
        kinds = dict(zip(dataset.colorinterp, dataset.indexes, strict=True))
        self.alpha: int | None = kinds.get(ColorInterp.alpha)
        others = [band for band in dataset.indexes if band != self.alpha]
        self.bands = [kinds[kind] for kind in _RGB] if set(_RGB) <= set(kinds) else others
        if len(self.bands) not in (1, 3) or ColorInterp.palette in kinds:
            raise InputError(
                f"{name}: is neither one band of values nor RGB. "
                "Pick or expand its bands first, as with gdal_translate -b or -expand rgb."
            )
        if max(self.size) > MAX_SIDE:
            raise InputError(f"{name}: is over {MAX_SIDE:,} pixels a side. Cut it into sheets.")
        flags = dataset.mask_flag_enums[self.bands[0] - 1]
        self.masked = not {MaskFlags.all_valid, MaskFlags.alpha} & set(flags)

    def read(self, box: Box, step: int = 1) -> tuple[Pixels, Mask]:
        """The pixels of `box`, or about every `step`-th, and which of them hold data."""
        left, top, right, bottom = box
        shape = -((top - bottom) // step), -((left - right) // step)
        where = {"window": Window(left, top, right - left, bottom - top), "out_shape": shape}
        with _reading(self.name):
            planes = self.dataset.read(self.bands, **where)
            valid = np.ones(shape, bool)
            if self.masked:
                valid &= self.dataset.read_masks(self.bands, **where).any(axis=0)
            if self.alpha:
                valid &= self.dataset.read(self.alpha, **where) > 0
        if planes.dtype.kind == "f":
            valid &= np.isfinite(planes).all(axis=0)
        return planes[0] if len(planes) == 1 else np.stack(list(planes), axis=-1), valid

    def celsius(self, values: Pixels) -> Floats | None:
        """`values` in degrees, if the band names Celsius or kelvin as its unit."""
        unit = (self._source.units[0] or "").lower().replace("°", "deg")
        zero = _ZEROS.get(re.sub(r"^deg(rees?)?[ _]?", "", unit))
        if zero is None:
            return None
        scale, offset = self._source.scales[0], self._source.offsets[0]
        return np.asarray(values * scale + (offset - zero), np.float32)

    def matrix_to(self, other: Raster) -> Matrix:
        """The map from these pixels to those of `other`, which has the same coordinate system."""
        own, others = (np.reshape(one.dataset.transform, (3, 3)) for one in (self, other))
        corners = np.linalg.solve(others, own)
        return np.asarray(translation(-0.5, -0.5) @ corners @ translation(0.5, 0.5))


@contextmanager
def open_rasters(infrared: Path, visible: Path) -> Iterator[tuple[Raster, Raster]]:
    """Open both. The infrared comes in the visible's coordinate system, and no finer than it."""
    with rasterio.Env(**_GDAL), ExitStack() as stack:
        rasters = []
        for path in (infrared, visible):
            with _reading(str(path)):
                dataset = stack.enter_context(rasterio.open(path.absolute(), driver="GTiff"))
            rasters.append(Raster(dataset, str(path)))
            if dataset.transform.is_degenerate:
                raise InputError(f"{path}: its pixels have no size on the map. Export it again.")
        thermal, photo = rasters
        source, crs = thermal.dataset, photo.dataset.crs
        if bool(source.crs) != bool(crs):
            raise InputError(
                f"{infrared if crs else visible}: names no coordinate system, though the other "
                "mosaic does. Assign it one, as with gdal_edit -a_srs."
            )
        with _reading(thermal.name, "cannot be put into the visible's coordinate system"):
            grid, size = source.transform, thermal.size
            if source.crs != crs:
                grid, *size = calculate_default_transform(source.crs, crs, *size, *source.bounds)
            finer = abs(photo.dataset.transform.determinant / grid.determinant) ** 0.5
            if crs and (source.crs != crs or finer > 1.25):
                finer = max(finer, 1)
                warped = WarpedVRT(
                    source,
                    crs=crs,
                    transform=grid @ Affine.scale(finer),
                    width=int(np.ceil(size[0] / finer)),
                    height=int(np.ceil(size[1] / finer)),
                    resampling=Resampling.bilinear,
                    add_alpha=thermal.alpha is None,
                    tolerance=0.01,
                )
                thermal = Raster(stack.enter_context(warped), thermal.name, source)
        yield thermal, photo


@contextmanager
def write_raster(
    path: Path, like: Raster, box: Box, bands: int, *, masked: bool, tags: bool, stamp: str | None
) -> Iterator[Callable[[int, int, Picture, Mask], None]]:
    """Yield `write(left, top, picture, valid)` for an 8-bit GeoTIFF of `box` on `like`'s grid.

    No data is marked as `like` marks it: by alpha, by a value if 8 bits hold it, or by a mask.
    `masked` asks for a mask even if `like` has data everywhere.
    """
    source, alpha = like.dataset, like.alpha is not None
    nodata = int(source.nodata) if source.nodata in range(256) else None
    profile = {
        "width": box[2] - box[0],
        "height": box[3] - box[1],
        "count": bands + alpha,
        "crs": source.crs,
        "transform": source.transform @ Affine.translation(*box[:2]),
        "nodata": nodata,
        "photometric": "RGB" if bands == 3 else "MINISBLACK",
        **({"alpha": "YES"} if alpha else {}),
    }
    layout = {"tiled": True, "blockxsize": 512, "blockysize": 512, "bigtiff": "IF_SAFER"}
    packing = {"compress": "deflate", "predictor": 2, "zlevel": 1}

    def write(left: int, top: int, picture: Picture, valid: Mask) -> None:
        window = Window(left - box[0], top - box[1], *valid.shape[::-1])
        planes = np.moveaxis(np.atleast_3d(picture), 2, 0).copy()
        if nodata is not None:  # One level away, data stays data.
            planes[planes == nodata] = nodata ^ 1
        if not valid.all():
            planes[:, ~valid] = nodata or 0
        target.write(planes, list(range(1, bands + 1)), window=window)
        if alpha:
            target.write(valid * np.uint8(255), bands + 1, window=window)
        elif nodata is None and (masked or like.masked):
            target.write_mask(valid, window=window)

    with atomic_path(path.absolute()) as aside:
        with rasterio.open(
            aside, "w", "GTiff", dtype="uint8", **profile, **layout, **packing
        ) as target:
            target.update_tags(**(source.tags() if tags else {}) | {"MAIANET": mark(stamp)})
            yield write
        _check_whole(aside)


def _check_whole(path: Path) -> None:
    """GDAL only logs a write that fails while it empties its cache."""
    try:
        with tifffile.TiffFile(path) as tiff:
            ends = [np.add(page.dataoffsets, page.databytecounts) for page in tiff.pages]
        whole = ends and all(end.min() > 0 and end.max() <= path.stat().st_size for end in ends)
    except tifffile.TiffFileError:
        whole = False
    if not whole:
        raise OSError("it was cut short")


@contextmanager
def _reading(name: str, problem: str = "cannot be read as a GeoTIFF") -> Iterator[None]:
    try:
        yield
    except (RasterioError, CRSError, CPLE_BaseError) as error:
        raise InputError(
            f"{name}: {problem} ({error.__cause__ or error}). Export it again."
        ) from error
