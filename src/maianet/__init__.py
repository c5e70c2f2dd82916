"""Fuse a thermal and a visible picture of one scene into one."""

from importlib import import_module
from typing import TYPE_CHECKING

from maianet.errors import (
    AlignmentError,
    InputError,
    MaianetError,
    MissingExtraError,
    ModelError,
    OutputError,
)

if TYPE_CHECKING:
    from maianet.alignment.rig import Rig
    from maianet.fuser import Fuser, fuse
    from maianet.io.infrared import Infrared, read_infrared
    from maianet.jobs.frames import fuse_frames
    from maianet.jobs.rig import align
    from maianet.metrics.scoring import evaluate

__all__ = [
    "AlignmentError",
    "Fuser",
    "Infrared",
    "InputError",
    "MaianetError",
    "MissingExtraError",
    "ModelError",
    "OutputError",
    "Rig",
    "align",
    "evaluate",
    "fuse",
    "fuse_frames",
    "read_infrared",
]

# Imported on first use, so that a command loads only the libraries that it needs.
_HOMES = {
    "align": "maianet.jobs.rig",
    "Rig": "maianet.alignment.rig",
    "Fuser": "maianet.fuser",
    "evaluate": "maianet.metrics.scoring",
    "fuse": "maianet.fuser",
    "fuse_frames": "maianet.jobs.frames",
    "Infrared": "maianet.io.infrared",
    "read_infrared": "maianet.io.infrared",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'maianet' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
