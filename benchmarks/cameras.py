"""Reading and writing pictures, camera files, thermal scaling, looks and pairing."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.timing import Row, command, race, seconds
from maianet import Fuser, read_infrared
from maianet.fusion.palettes import palette_colours
from maianet.fusion.thermal import scale_infrared
from maianet.io.metadata import read_metadata
from maianet.io.pairing import pair_folders
from maianet.io.pictures import read_visible, write_picture


def run(data: Path, full: bool = False) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        for size in ((640, 480), (2048, 1536)):
            yield from _pictures(data, Path(scratch), size)
        yield from _camera_files(data / "camera", Path(scratch))
        for count in (300, 3000):
            yield _pairing(Path(scratch, str(count)), count)


def _median(work: Callable[[], object]) -> float:
    return race({"": work}, rounds=3)[""]


def _pictures(data: Path, scratch: Path, size: tuple[int, int]) -> Iterator[Row]:
    label = "{}×{}".format(*size)
    infrared = cv2.resize(read_infrared(data / "msrs/test/ir/00004N.png").counts, size)
    visible = cv2.resize(read_visible(data / "msrs/test/vi/00004N.webp"), size)
    for suffix in ("png", "jpg"):
        yield from _files(scratch / f"visible.{suffix}", visible, label)

    def fusing(feature: str, thermal: np.ndarray, *flags: str, **options: object) -> Row:
        inputs = scratch / "infrared.png", scratch / "visible.png"
        cv2.imwrite(str(inputs[0]), thermal[..., ::-1] if thermal.ndim == 3 else thermal)
        fuser, output = Fuser(**options), scratch / f"{feature} {label}.png"
        in_python = _median(lambda: fuser(thermal, visible))
        by_command = seconds(lambda: command("fuse", *inputs, "-o", output, *flags))
        return Row(feature, label, in_python, by_command)

    counts = 29000 + 8 * infrared.astype(np.uint16)
    yield Row("Scale 16-bit infrared", label, _median(lambda: scale_infrared(counts)))
    yield fusing("Fuse false-colour infrared", palette_colours("iron")[infrared])
    for style in ("heat", "edges"):
        feature = f"Fuse in style {style}, with colour bar"
        yield fusing(
            feature, counts, "--style", style, "--colour-bar", style=style, colour_bar=True
        )


def _files(path: Path, picture: np.ndarray, label: str) -> Iterator[Row]:
    kind, other = path.suffix[1:].upper(), str(path.with_stem("other"))
    writing = race(
        {"ours": lambda: write_picture(path, picture), "cv": lambda: cv2.imwrite(other, picture)}, 3
    )
    reading = race({"ours": lambda: read_visible(path), "cv": lambda: cv2.imread(str(path))}, 3)
    for verb, times in (("Write", writing), ("Read", reading)):
        note = f"{times['cv'] / times['ours']:.1f}× OpenCV's speed at its defaults"
        yield Row(f"{verb} {kind}", label, times["ours"], note=note)


def _camera_files(folder: Path, scratch: Path) -> Iterator[Row]:
    for feature, size, name in (
        ("Read FLIR counts and Celsius", "180×180", "05_Aqua_Tower_thermal_image.jpg"),
        ("Read FLIR counts and Celsius", "640×480", "FLIR_T640.jpg"),
        ("Read DJI counts", "640×512", "DJI_H20T.jpg"),
    ):
        yield Row(feature, size, _median(lambda name=name: read_infrared(folder / name)))
    yield Row(
        "Read EXIF and XMP", "1 file", _median(lambda: read_metadata(folder / "DJI_H20T.jpg"))
    )
    fuser = Fuser()
    for count in (1, 10):
        card = scratch / f"card{count}"
        card.mkdir()
        files = [shutil.copy(folder / "flir_example.jpg", card / f"{n}.jpg") for n in range(count)]
        yield Row(
            "Fuse a folder of FLIR files",
            f"{count} × 480×640",
            seconds(lambda files=files: [fuser(file) for file in files]),
            seconds(lambda card=card: command("fuse", card, "-o", card / "fused")),
        )


def _pairing(folder: Path, count: int) -> Row:
    for mark in ("IR", "VIS"):
        (folder / mark).mkdir(parents=True)
        for number in range(count):
            (folder / mark / f"{mark}{number}.png").touch()
    taken = _median(lambda: pair_folders(folder / "IR", folder / "VIS"))
    return Row("Pair two folders", f"{count} pairs", taken)
