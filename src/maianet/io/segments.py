"""The segments at the head of a JPEG, where cameras put their raw data."""

from collections import defaultdict
from typing import BinaryIO, NamedTuple

APP1, APP3, APP4 = 0xE1, 0xE3, 0xE4
_START_OF_SCAN = 0xDA


class Segments(NamedTuple):
    """Payloads by marker, in file order, and whether the head was read to its end."""

    payloads: defaultdict[int, list[bytes]]
    whole: bool


def read_segments(file: BinaryIO) -> Segments:
    """Read on from just after a JPEG's first two bytes. A cut-off segment is kept as it is."""
    payloads: defaultdict[int, list[bytes]] = defaultdict(list)
    while file.read(1) == b"\xff":
        while (marker := file.read(1)) == b"\xff":
            pass
        length = int.from_bytes(file.read(2)) - 2
        if length < 0:
            break
        if marker[0] == _START_OF_SCAN:
            return Segments(payloads, whole=True)
        payloads[marker[0]].append(file.read(length))
    return Segments(payloads, whole=False)
