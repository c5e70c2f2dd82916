import struct
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageCms
from PIL.ExifTags import GPS, IFD, Base

from maianet.io.metadata import Metadata, read_metadata
from maianet.io.pictures import read_visible, write_picture
from tests.io.camera_files import encoded, flir, scene

PICTURE = np.zeros((6, 8, 3), np.uint8)
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
XMP = b"""<x:xmpmeta xmlns:x="x" xmlns:rdf="r" xmlns:tiff="t" xmlns:exif="e" xmlns:xmp="p"
xmlns:drone-dji="d"><rdf:Description tiff:Orientation="6" tiff:ImageWidth = '8'
drone-dji:GimbalYawDegree="+153.60" drone-dji:RtkFlag="50" tiff:Make="DJI">
<exif:PixelXDimension>8</exif:PixelXDimension><tiff:ImageLength/>
<drone-dji:RtkStdLat>0.01</drone-dji:RtkStdLat>
<xmp:Thumbnails><rdf:Alt>
preview</rdf:Alt></xmp:Thumbnails></rdf:Description></x:xmpmeta>"""
SUFFIXES = [".jpg", ".png", ".tif", ".webp"]


@pytest.fixture
def photo(tmp_path):
    tags = Image.Exif()
    tags.update({Base.Model: "M3T", Base.Orientation: 6, Base.Artist: "Zoë".encode()})
    tags[IFD.Exif] = {
        Base.DateTimeOriginal: "2024:05:06 07:08:09",
        Base.ExifImageWidth: 8,
        Base.MakerNote: b"preview",
    }
    tags[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "S", GPS.GPSLatitude: (33.0, 51.0, 35.9012)}
    path = tmp_path / "photo.jpg"
    path.write_bytes(encoded(PICTURE, "JPEG", exif=tags, xmp=XMP, icc_profile=PROFILE))
    return path


def copied(source, suffix, **options):
    path = source.with_name(source.name + suffix)
    write_picture(path, read_visible(source), read_metadata(source, **options))
    return path


@pytest.mark.parametrize("first", SUFFIXES)
@pytest.mark.parametrize("second", SUFFIXES)
def test_tags_survive_from_and_to_every_format(photo, first, second):
    path = copied(copied(photo, first), second)
    with Image.open(path) as image:
        tags, xmp = image.getexif(), image.info["xmp"]
        assert image.size == (6, 8) and Base.Orientation not in tags
        assert tags[Base.Model] == "M3T" and image.info["icc_profile"] == PROFILE
        assert tags.get_ifd(IFD.Exif) == {Base.DateTimeOriginal: "2024:05:06 07:08:09"}
        assert tags.get_ifd(IFD.GPSInfo) == {1: "S", 2: pytest.approx((33, 51, 35.9012))}
    [description] = ElementTree.fromstring(xmp)
    assert set(description.attrib) == {"{d}GimbalYawDegree", "{d}RtkFlag", "{t}Make"}
    assert [element.tag for element in description] == ["{d}RtkStdLat"]
    assert "Zoë".encode() in path.read_bytes() and b"preview" not in path.read_bytes()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_stripping_leaves_only_the_colour_profile(photo, suffix):
    path = copied(photo, suffix, strip=True)
    assert b"M3T" not in path.read_bytes() and b"Rtk" not in path.read_bytes()
    with Image.open(path) as image:
        assert not image.getexif().get_ifd(IFD.GPSInfo) and image.info["icc_profile"] == PROFILE


def test_a_flir_file_passes_on_its_tags_but_not_its_raw_data(tmp_path):
    (tmp_path / "a.jpg").write_bytes(flir(scene(), PICTURE, make="Maker"))
    data = copied(tmp_path / "a.jpg", ".jpg").read_bytes()
    assert b"Maker" in data and b"FFF" not in data


def test_tags_outlive_a_cut_off_displayed_picture(tmp_path):
    data = flir(scene(), make="Maker")
    (tmp_path / "a.jpg").write_bytes(data[: data.rindex(b"\xff\xdb")])
    assert b"Maker" in read_metadata(tmp_path / "a.jpg").exif


def test_png_tags_after_the_pixels(tmp_path):
    data, chunk = encoded(PICTURE, "PNG"), b"iTXtXML:com.adobe.xmp\0\0\0\0\0<late/>"
    chunk = struct.pack(">I", len(chunk) - 4) + chunk + zlib.crc32(chunk).to_bytes(4)
    (tmp_path / "a.png").write_bytes(data[:-12] + chunk + data[-12:])
    assert read_metadata(tmp_path / "a.png") == Metadata(xmp=b"<late/>")


def test_a_damaged_exif_does_not_stop_the_picture(tmp_path):
    (tmp_path / "a.jpg").write_bytes(encoded(PICTURE, "JPEG", exif=b"Exif\0\0rubbish!"))
    assert read_visible(copied(tmp_path / "a.jpg", ".png")).shape == PICTURE.shape


@pytest.mark.filterwarnings("ignore:Overlapping tag data")
def test_a_camera_without_a_fix_gives_no_gps(data):
    tags = Image.Exif()
    tags.load(read_metadata(data / "camera/ax8.jpg").exif)
    assert IFD.GPSInfo not in tags
    assert tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] == "2000:01:01 06:54:26"


def test_a_real_drone_file(data, tmp_path):
    source = data / "camera/DJI_H20T.jpg"
    write_picture(tmp_path / "a.jpg", PICTURE, read_metadata(source))
    with Image.open(source) as old, Image.open(tmp_path / "a.jpg") as new:
        assert new.getexif().get_ifd(IFD.GPSInfo) == old.getexif().get_ifd(IFD.GPSInfo) != {}
        assert not new.getexif().get_ifd(IFD.IFD1) and b"GimbalYawDegree" in new.info["xmp"]
    assert (tmp_path / "a.jpg").stat().st_size < 6000
