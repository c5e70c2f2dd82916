"""GeoTIFF orthomosaics. `full` adds the 20,000×20,000 one."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import rasterio

from benchmarks.timing import Row, peak_megabytes, seconds
from maianet import Fuser, read_infrared
from maianet.io.pairing import pair_folders
from maianet.io.pictures import read_visible
from maianet.jobs.mosaic import fuse_mosaics

THERMAL_PIXEL = 4


def run(data: Path, full: bool = False) -> Iterator[Row]:
    for side in (2000, 6400, 20_000)[: 3 if full else 2]:
        with tempfile.TemporaryDirectory() as folder:
            paths = *write_mosaics(data, Path(folder), side), Path(folder, "fused.tif")
            python = seconds(lambda paths=paths: fuse_mosaics(*paths, Fuser()))
            start = time.perf_counter()
            peak = peak_megabytes("fuse", *paths[:2], "-o", paths[2])
            command = time.perf_counter() - start
            yield Row("GeoTIFF", f"{side:,}×{side:,}", python, command, f"{peak:.0f} MB")


def write_mosaics(data: Path, folder: Path, side: int) -> tuple[Path, Path]:
    """One real pair, repeated: RGB with a round outline, and a smaller, coarser float thermal."""
    pair = pair_folders(data / "msrs/test/ir", data / "msrs/test/vi").pairs[0]
    heat = read_infrared(pair.infrared).counts[::THERMAL_PIXEL, ::THERMAL_PIXEL, None]
    paths = folder / "thermal.tif", folder / "photo.tif"
    _write(paths[0], heat * np.float32(0.1), side * 9 // 10 // THERMAL_PIXEL, THERMAL_PIXEL, -9999)
    _write(paths[1], read_visible(pair.visible).clip(1), side, 1, 0)
    return paths


def _write(path: Path, tile: np.ndarray, side: int, pixel: int, nodata: int) -> None:
    grid = rasterio.Affine(0.05 * pixel, 0, 500_000, 0, -0.05 * pixel, 5_000_000)
    shape = side, side, tile.shape[2], "EPSG:32633", grid, tile.dtype, nodata
    band = np.moveaxis(tile, 2, 0)[:, :, np.arange(side) % tile.shape[1]]
    with rasterio.open(path, "w", "GTiff", *shape, tiled=True) as file:
        for top in range(0, side, 256):
            rows = np.arange(top, min(top + 256, side))
            half = np.sqrt(np.maximum((0.55 * side) ** 2 - (rows - side / 2) ** 2, 0))
            outside = np.abs(np.arange(side) - side / 2) > half[:, None]
            strip = np.where(outside, nodata, band[:, rows % len(tile)]).astype(tile.dtype)
            file.write(strip, window=((top, top + len(rows)), (0, side)))
