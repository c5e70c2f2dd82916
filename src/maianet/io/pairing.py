"""Finding which files of one or two folders belong together, by name and never by order."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from maianet.errors import InputError
from maianet.io.decoding import SUFFIXES
from maianet.io.dji_card import dji_shots, is_dji_photo
from maianet.io.outputs import is_ours, same_file

_INFRARED = frozenset({"ir", "infrared", "inf", "thermal", "therm", "tir", "lwir", "t"})
_VISIBLE = frozenset({"vi", "vis", "visible", "visual", "rgb", "color", "colour", "v"})
_MARKS = _INFRARED | _VISIBLE
_DERIVED = frozenset({"fused", "fusion", "fuse", "f", "result", "mask", "label", "seg", "gt"})
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}
_WORD = re.compile(r"\d+|[A-Z]+(?=[A-Z][a-z]{2})|[A-Z]*[^\W\dA-Z_]+|[A-Z]+")

_Files = dict[PurePosixPath, Path]
_Group = tuple[list[PurePosixPath], list[PurePosixPath]]


class Pair(NamedTuple):
    """`name` is the result's path under the output folder, without a suffix.

    `visible` is None for a file on its own, which is to be fused with the photo inside it.
    """

    name: str
    infrared: Path
    visible: Path | None

    def __str__(self) -> str:
        return str(self.infrared)


@dataclass
class Pairing:
    """The pairs in order of name, and one line for each file that is left out."""

    pairs: list[Pair] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def pair_folders(infrared: Path, visible: Path | None = None, skip: Path | None = None) -> Pairing:
    """Pair two folders, or one that holds both kinds. `skip` is the output folder, never read."""

    def inputs(folder: Path, other: Path | None) -> _Files:
        files = list_pictures(folder, [skip, other])
        if not files:
            raise _no_pictures(folder)
        return files

    if visible is None or same_file(infrared, visible):
        pairing = _pair_card(inputs(infrared, None))
    else:
        pairing = _pair_sides(inputs(infrared, visible), inputs(visible, infrared))
    if not pairing.pairs and not pairing.problems:
        raise _no_pictures(infrared)
    return _without_clashes(pairing)


def find_partners(pairs: Iterable[Pair], folder: Path) -> tuple[dict[str, Path], list[str]]:
    """Each pair's file in a third folder, of results or masks, by pair name; and the problems."""
    wanted = {PurePosixPath(f"{pair.name}.png"): pair for pair in pairs}
    files = list_pictures(folder)
    partners, problems = {}, []
    for names, others in _match(wanted, files, _MARKS | _DERIVED):
        if len(names) == len(others) == 1:
            partners[wanted[names[0]].name] = files[others[0]]
            continue
        choice = " or ".join(other.name for other in others)
        cause = f"could be {choice}. Rename or remove one" if others else "is missing"
        problems += [f"{folder}: {wanted[name].name} {cause}." for name in names]
    return partners, problems


def list_pictures(folder: Path, skip: Iterable[Path | None] = ()) -> dict[PurePosixPath, Path]:
    """The pictures in and below `folder` by their path under it, 2 before 10.

    Hidden files and the folders in `skip` are left out.
    """

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read as a folder ({error.strerror}).")

    seen = {os.path.realpath(path) for path in (folder, *skip) if path}
    found = {}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        below = sorted(set(folders) - _SYSTEM_FOLDERS, key=_natural)
        folders.clear()
        for name in below:
            real = os.path.realpath(Path(parent, name))
            if not name.startswith(".") and real not in seen:
                seen.add(real)
                folders.append(name)
        under = PurePosixPath(*Path(parent).relative_to(folder).parts)
        for name in sorted(names, key=_natural):
            if not name.startswith(".") and PurePosixPath(name).suffix.lower() in SUFFIXES:
                found[under / name] = Path(parent, name)
    return found


def _pair_sides(infrared: _Files, visible: _Files) -> Pairing:
    pairing = _take_dji_shots(infrared, visible)
    for thermals, photos in _match(infrared, visible):
        paths = [infrared[name] for name in thermals] + [visible[name] for name in photos]
        if len(thermals) == len(photos) == 1:
            pairing.pairs.append(Pair(_result_name(thermals[0], photos[0]), *paths))
        elif thermals and photos:
            listed = ", ".join(map(str, paths))
            pairing.problems.append(f"{listed}: would share one name. Rename or remove one.")
        else:
            kind = "visible" if thermals else "infrared"
            pairing.problems += [f"{path}: no {kind} picture has this name." for path in paths]
    return pairing


def _pair_card(files: _Files) -> Pairing:
    pairing = _take_dji_shots(files, files)
    for name in list(filter(is_dji_photo, files)):
        pairing.problems.append(f"{files.pop(name)}: no _T picture has this number and time.")
    thermal = {name: _last_mark(name) in _INFRARED for name in files if _last_mark(name)}
    sides = [name for name in thermal if thermal[name]], [n for n in thermal if not thermal[n]]
    for thermals, photos in _match(*sides):
        if len(thermals) == len(photos) == 1:
            result = _result_name(thermals[0], photos[0])
            pairing.pairs.append(Pair(result, files.pop(thermals[0]), files.pop(photos[0])))
    alone = {name: path for name, path in files.items() if not is_ours(path)}
    pairing.pairs += [Pair(str(name.with_suffix("")), path, None) for name, path in alone.items()]
    return pairing


def _take_dji_shots(infrared: _Files, visible: _Files) -> Pairing:
    """Pair a DJI drone's files, and take them out of both lists."""
    pairing = Pairing()
    for thermal, photo, others in list(dji_shots(infrared, visible)):
        name = str(thermal.with_suffix(""))
        pairing.pairs.append(Pair(name, infrared.pop(thermal), visible[photo]))
        for other in others:
            del visible[other]
    return pairing


def _match(
    left: Iterable[PurePosixPath], right: Iterable[PurePosixPath], marks: frozenset[str] = _MARKS
) -> Iterator[_Group]:
    """Group names that are equal, then those that are equal but for their marks."""
    rest: _Group = (list(left), list(right))
    keys: tuple[Callable[[PurePosixPath], object], ...] = (
        lambda name: name.with_suffix(""),
        lambda name: _fold(str(name.with_suffix(""))),
        lambda name: _unmarked(name, marks),
    )
    for key in keys:
        groups: defaultdict[object, _Group] = defaultdict(lambda: ([], []))
        for side, names in enumerate(rest):
            for name in names:
                groups[key(name)][side].append(name)
        rest = ([], [])
        for group in groups.values():
            if all(group) or key is keys[-1]:
                yield group
            else:
                rest[0].extend(group[0])
                rest[1].extend(group[1])


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _natural(name: str) -> list[str]:
    return [part.zfill(40) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _words(text: str) -> list[str]:
    """Runs of digits or of letters, split also where the case changes, as in roofIR2."""
    return [word.casefold() for word in _WORD.findall(unicodedata.normalize("NFC", text))]


def _last_mark(name: PurePosixPath) -> str | None:
    return next((word for word in _words(str(name.with_suffix("")))[::-1] if word in _MARKS), None)


def _unmarked(name: PurePosixPath, marks: frozenset[str]) -> tuple[str, ...]:
    """What is left without marks, case and punctuation. Numbers stay apart: 1_12 is not 11_2."""
    parts = (
        "".join(
            f"{word}." if word.isdigit() else word for word in _words(part) if word not in marks
        )
        for part in name.with_suffix("").parts
    )
    return tuple(filter(None, parts))


def _result_name(infrared: PurePosixPath, visible: PurePosixPath) -> str:
    """The infrared's name, less any mark that the visible's does not share: 7 for IR7 and VIS7."""
    parts, shared = infrared.with_suffix("").parts, visible.with_suffix("").parts
    kept = []
    for part, other in zip_longest(parts[::-1], shared[::-1], fillvalue=""):
        unshared = _MARKS - set(_words(other)) if _fold(part) != _fold(other) else set()
        for word in list(_WORD.finditer(part))[::-1]:
            if word[0].casefold() in unshared:
                before, after = part[: word.start()].rstrip("-_. "), part[word.end() :]
                part = before + after if before else after.lstrip("-_. ")
        kept.append(part)
    return "/".join(filter(None, kept[::-1])) or infrared.stem


def _without_clashes(pairing: Pairing) -> Pairing:
    """Leave out pairs whose results would be one file on a disk that ignores letter case."""
    by_name = defaultdict(list)
    for pair in sorted(pairing.pairs, key=lambda pair: _natural(pair.name)):
        by_name[_fold(pair.name)].append(pair)
    clashes = [
        f"{', '.join(map(str, pairs))}: would share the name {pairs[0].name}. Rename one."
        for pairs in by_name.values()
        if len(pairs) > 1
    ]
    single = [pairs[0] for pairs in by_name.values() if len(pairs) == 1]
    return Pairing(single, pairing.problems + clashes)


def _no_pictures(folder: Path) -> InputError:
    return InputError(f"{folder}: holds no PNG, JPEG, TIFF, BMP or WebP pictures to fuse.")
