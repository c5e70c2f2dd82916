"""Telling video files, cameras and stream addresses apart, and naming them without passwords."""

import os
import re
from pathlib import Path

type Place = str | os.PathLike[str]

PIPE = "-"
CAMERA = "camera:"
_VIDEO_SUFFIX = re.compile(
    r"\.(3gp|asf|avi|flv|h26[45]|hevc|m2ts|m4v|mjpe?g|mkv|mov|mp4|mpe?g|mts"
    r"|mxf|nut|ogv|ts|webm|wmv|y4m)",
    re.IGNORECASE,
)


def is_address(place: Place) -> bool:
    return bool(re.match(r"[a-zA-Z][a-zA-Z0-9+]+://", str(place)))


def is_camera(place: Place) -> bool:
    return str(place).startswith((CAMERA, "/dev/video", "/dev/v4l/"))


def is_pipe(place: Place) -> bool:
    return str(place) == PIPE or (not is_address(place) and Path(place).is_fifo())


def is_file(place: Place) -> bool:
    """Whether `place` names a file or a folder, existing or not."""
    return not (is_address(place) or is_camera(place) or is_pipe(place))


def is_video(place: Place) -> bool:
    """Whether `place` holds or takes moving pictures, going by its name."""
    if not is_file(place):
        return True
    return bool(_VIDEO_SUFFIX.fullmatch(Path(place).suffix)) and not Path(place).is_dir()


def shown(place: Place) -> str:
    """`place` for a message. Of an address only scheme and host are left.

    Cameras and services also take passwords and keys in the path and in the query.
    """
    if not is_address(place):  # but perhaps a mistyped one
        return re.sub(r":[^\\]*@", ":...@", str(place))
    # With an @ after the host's end, the "host" may be part of a password that holds a slash.
    found = re.fullmatch(r"(\w+://)(?:[^/?#]*@)?([^/?#@]*)([/?#][^@]*)?", str(place))
    if not found:
        return str(place).partition("://")[0] + "://..."
    return found[1] + found[2] + ("/..." if found[3] else "")
