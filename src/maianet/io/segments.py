"""The segments at the head of a JPEG, where cameras put their tags and raw data."""

from collections import defaultdict
from typing import BinaryIO

APP1, APP2, APP3, APP4 = 0xE1, 0xE2, 0xE3, 0xE4
_START_OF_SCAN = b"\xda"
_WITHOUT_PAYLOAD = {bytes([marker]) for marker in (0x00, 0x01, *range(0xD0, 0xDA), 0xFF)}

type Segments = defaultdict[int, list[bytes]]
"""Payloads by marker, in file order."""


def read_segments(file: BinaryIO) -> Segments:
    """Read up to the pixels, past stray bytes as decoders do. A cut-off segment is kept."""
    segments: Segments = defaultdict(list)
    previous = b""
    while byte := file.read(1):
        if previous == b"\xff" and byte not in _WITHOUT_PAYLOAD:
            if byte == _START_OF_SCAN:
                break
            segments[byte[0]].append(file.read(max(int.from_bytes(file.read(2)) - 2, 0)))
        previous = byte
    return segments


def find(payloads: list[bytes], signature: bytes) -> list[bytes]:
    """What follows `signature`, in each payload that opens with it."""
    return [payload[len(signature) :] for payload in payloads if payload.startswith(signature)]
