"""Folders of small pairs, and what a folder run makes of them."""

import cv2
import numpy as np

from maianet.jobs.folder import FolderJob
from maianet.options import Options

PLAIN = Options("max", align="none")


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
    return path


def load(path):
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)


def make_pairs(root, names, shape=(24, 32)):
    """Random pairs in `root`/ir and `root`/vi."""
    random = np.random.default_rng(0)
    for name in names:
        save(root / "ir" / f"{name}.png", random.integers(0, 256, shape, np.uint8))
        save(root / "vi" / f"{name}.png", random.integers(0, 256, (*shape, 3), np.uint8))
    return root / "ir", root / "vi"


def fuse_all(folders, output, options=PLAIN, *more, **keywords):
    return list(FolderJob(*folders, output, options, *more, **keywords).run())


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}
