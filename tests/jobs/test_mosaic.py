import subprocess
import sys

import cv2
import numpy as np
import pytest
import rasterio
from rasterio.enums import ColorInterp
from rasterio.transform import from_origin
from rasterio.warp import calculate_default_transform, reproject

from maianet import Fuser, InputError, OutputError
from maianet.fusion.classical import Classical
from maianet.io.geotiff import is_geotiff
from maianet.jobs import mosaic
from maianet.jobs.mosaic import fuse_mosaics
from tests.scenes import scene

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # inside rasterio

CRS = "EPSG:32633"
GRID = rasterio.Affine(0.1, 0, 500_000, 0, -0.1, 5_000_000)
INNER = np.s_[140:340, 160:480]
"""Well inside the thermal mosaic, which covers rows 80 to 400 and columns 100 to 540."""


def save(path, pixels, transform=GRID, crs=CRS, mask=None, alpha=None, unit=None, **profile):
    planes = np.moveaxis(np.atleast_3d(pixels), 2, 0)
    if alpha is not None:
        planes = np.concatenate([planes, 255 * alpha[None].astype(planes.dtype)])
    count, height, width = planes.shape
    with rasterio.open(
        path, "w", "GTiff", width, height, count, crs, transform, planes.dtype, **profile
    ) as file:
        if alpha is not None:
            file.colorinterp = [*file.colorinterp[:-1], ColorInterp.alpha]
        file.write(planes)
        file.update_tags(SITE="north field")
        if unit:
            file.units = [unit]
        if mask is not None:
            file.write_mask(mask)
    return path


def thermal(path, step=2, change=lambda values: values, **options):
    part = cv2.resize(scene()[0][80:400, 100:540], None, None, 1 / step, 1 / step, cv2.INTER_AREA)
    return save(
        path, change(part), from_origin(500_010, 4_999_992, step / 10, step / 10), **options
    )


def run(infrared, visible, fuser=None):
    output = visible.with_name("out.tif")
    fuse_mosaics(infrared, visible, output, fuser or Fuser("mean"))
    with rasterio.open(output) as file:
        return np.moveaxis(file.read(), 0, 2).astype(int), file.dataset_mask() > 0, file.profile


@pytest.fixture
def photo(tmp_path):
    return save(tmp_path / "vi.tif", scene()[1])


@pytest.mark.parametrize("step", [2, 1, 0.5])
def test_fuses_on_the_visible_grid(tmp_path, photo, step):
    fused, valid, profile = run(thermal(tmp_path / "ir.tif", step), photo)
    assert (profile["crs"], profile["transform"]) == (CRS, GRID)
    assert valid.all()
    assert np.abs(fused - Fuser("mean")(*scene()))[INNER].mean() < 0.7
    assert (fused[:76] == scene()[1][:76]).all()
    assert np.abs(fused - scene()[1])[80].max() <= 3


def test_reprojects_another_coordinate_system(tmp_path, photo):
    with rasterio.open(thermal(tmp_path / "utm.tif", 1)) as file:
        grid, *size = calculate_default_transform(CRS, "EPSG:4326", *file.shape[::-1], *file.bounds)
        pixels = np.zeros(size[::-1], np.uint8)
        reproject(rasterio.band(file, 1), pixels, dst_transform=grid, dst_crs="EPSG:4326")
    fused, _, _ = run(save(tmp_path / "ir.tif", pixels, grid, "EPSG:4326", nodata=0), photo)
    assert np.abs(fused - Fuser("mean")(*scene()))[INNER].mean() < 1.5


@pytest.mark.parametrize("model", ["pyramid", "whole-picture mean"])
def test_windows_leave_no_seams(tmp_path, photo, monkeypatch, model):
    infrared = thermal(tmp_path / "ir.tif", change=lambda values: values * np.float32(0.13) - 4)
    fuser = Fuser("pyramid", style="heat")
    if model != "pyramid":
        fuser = Fuser("max")
        fuser.method = Classical("", lambda ir, _, steady: np.full_like(ir, steady(0, ir.mean())))
    whole, _, _ = run(infrared, photo, fuser)
    monkeypatch.setattr(mosaic, "WINDOW", 256)
    change = (run(infrared, photo, fuser)[0] - whole)[INNER]
    assert np.ptp(np.median(change, axis=2)) <= 2
    assert model != "pyramid" or np.abs(change).max() <= 2


@pytest.mark.parametrize("way", ["nodata", "alpha", "mask", "deep"])
def test_keeps_the_visible_gaps(tmp_path, way):
    wanted = np.ones((480, 640), bool)
    wanted[200:260, 300:] = False
    pixels = scene()[1] * wanted[..., None]
    marks = {"nodata": {"nodata": 0}, "deep": {"nodata": 0, "photometric": "RGB"}}
    pixels = pixels * np.uint16(257) if way == "deep" else pixels
    visible = save(tmp_path / "vi.tif", pixels, **marks.get(way, {way: wanted}))
    fused, valid, profile = run(thermal(tmp_path / "ir.tif", change=np.zeros_like), visible)
    assert (valid == wanted).all()
    assert profile["nodata"] == (0 if way in marks else None)
    assert (fused[:70, :, :3] == scene()[1][:70]).all()


@pytest.mark.parametrize("step", [2, 0.5])
@pytest.mark.parametrize("way", ["nan", "nodata", "alpha"])
def test_thermal_gaps_show_the_visible_and_spoil_no_range(tmp_path, photo, way, step):
    def degrees(values):
        return values * np.float32(0.1) - 5

    clean, _, _ = run(thermal(tmp_path / "clean.tif", step, degrees), photo)
    held = np.ones((int(320 / step), int(440 / step)), bool)
    held[:, : int(100 / step)] = False
    fill = np.float32(np.nan if way == "nan" else -1234)
    marks = {"nan": {}, "nodata": {"nodata": -1234}, "alpha": {"alpha": held}}[way]
    infrared = thermal(
        tmp_path / "ir.tif", step, lambda v: np.where(held, degrees(v), fill), **marks
    )
    fused, valid, _ = run(infrared, photo)
    assert valid.all()
    assert (fused[:, :196] == scene()[1][:, :196]).all()
    assert np.abs(fused - clean)[140:340, 260:480].max() <= 3


def test_overlap_crops_and_moves_the_origin(tmp_path, photo):
    fused, valid, profile = run(
        thermal(tmp_path / "ir.tif"), photo, Fuser("mean", extent="overlap")
    )
    assert fused.shape == (320, 440, 3)
    assert valid.all()
    assert profile["transform"].almost_equals(from_origin(500_010, 4_999_992, 0.1, 0.1))


def test_celsius_needs_the_band_to_name_its_unit(tmp_path, photo):
    fuser = Fuser("mean", range=(0, 25.5))

    def kelvin(values):
        return values * np.float32(0.1) + np.float32(273.15)

    fused, _, _ = run(thermal(tmp_path / "k.tif", 1, kelvin, unit="K"), photo, fuser)
    assert np.abs(fused - Fuser("mean")(*scene()))[INNER].max() <= 1
    with pytest.raises(InputError, match="--range-counts"):
        run(thermal(tmp_path / "plain.tif", 1, kelvin), photo, fuser)


def test_refusals(tmp_path, photo):
    elsewhere = save(tmp_path / "far.tif", scene()[0], from_origin(600_000, 5_000_000, 1, 1))
    with pytest.raises(InputError, match="no data within"):
        run(elsewhere, photo)
    with pytest.raises(InputError, match="no coordinate system"):
        run(thermal(tmp_path / "bare.tif", crs=None), photo)
    infrared = thermal(tmp_path / "ir.tif")
    with pytest.raises(OutputError, match=r"\.tif"):
        fuse_mosaics(infrared, photo, tmp_path / "out.png", Fuser("max"))
    with pytest.raises(OutputError, match="is an input"):
        fuse_mosaics(infrared, photo, photo, Fuser("max"), overwrite=True)
    photo.write_bytes(photo.read_bytes()[:400_000])
    with pytest.raises(InputError, match=r"vi\.tif: cannot be read"):
        run(infrared, photo)
    assert not list(tmp_path.glob("*out*")) + list(tmp_path.glob(".*"))


def test_only_tiffs_on_a_map_are_geotiffs(tmp_path, photo):
    cv2.imwrite(str(tmp_path / "plain.tif"), scene()[0])
    assert is_geotiff(photo)
    assert not is_geotiff(tmp_path / "plain.tif")
    assert not is_geotiff(tmp_path / "missing.tif")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a file size limit")
def test_the_command_and_a_full_disk(tmp_path, photo):
    import resource

    output = tmp_path / "out.tif"
    command = [sys.executable, "-m", "maianet", "fuse", thermal(tmp_path / "ir.tif"), photo]
    command += ["-o", output, "--model", "max"]
    subprocess.run(command, check=True)
    with rasterio.open(output) as file:
        assert (file.crs, file.tags()["SITE"]) == (CRS, "north field")
    before = output.read_bytes()
    limit = (len(before) - 2000,) * 2
    failed = subprocess.run(
        command,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
        capture_output=True,
        text=True,
    )
    assert failed.returncode == 1
    assert "out.tif: cannot be written" in failed.stderr.splitlines()[-1]
    assert output.read_bytes() == before
