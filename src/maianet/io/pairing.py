"""Finding which files of one or two folders belong together, by name and never by order."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from maianet.errors import InputError
from maianet.io.decoding import SUFFIXES
from maianet.io.dji_card import dji_shots
from maianet.io.outputs import is_ours, same_file

_INFRARED = frozenset({"ir", "infrared", "inf", "thermal", "therm", "tir", "lwir", "t"})
_VISIBLE = frozenset({"vi", "vis", "visible", "visual", "rgb", "color", "colour", "v"})
_DERIVED = frozenset({"fused", "fusion", "fuse", "f", "result", "mask", "label", "seg", "gt"})
_MARKS = _INFRARED | _VISIBLE | _DERIVED
_SYSTEM_FOLDERS = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"})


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
    if visible is None or same_file(infrared, visible):
        files = {
            name: path
            for name, path in list_pictures(infrared, [skip]).items()
            if not is_ours(path)
        }
        pairing = _pair_card(files)
    else:
        sides = list_pictures(infrared, [skip, visible]), list_pictures(visible, [skip, infrared])
        if not sides[1]:
            raise _no_pictures(visible)
        pairing = _pair_sides(*sides)
    if not pairing.pairs and not pairing.problems:
        raise _no_pictures(infrared)
    return _without_clashes(pairing)


def find_partners(pairs: Iterable[Pair], folder: Path) -> tuple[dict[str, Path], list[str]]:
    """Each pair's file in a third folder, of results or masks, by pair name; and the problems."""
    wanted = {PurePosixPath(f"{pair.name}.png"): pair for pair in pairs}
    files = list_pictures(folder)
    partners, problems = {}, []
    for names, others in _match(wanted, files):
        if len(names) == len(others) == 1:
            partners[wanted[names[0]].name] = files[others[0]]
            continue
        choice = " or ".join(other.name for other in others)
        cause = f"could be {choice}. Rename or remove one" if others else "has no picture"
        problems += [f"{folder}: {wanted[name].name} {cause}." for name in names]
    return partners, problems


def list_pictures(folder: Path, skip: Iterable[Path | None] = ()) -> dict[PurePosixPath, Path]:
    """The pictures in and below `folder` by their path under it, less hidden files and `skip`."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read as a folder ({error.strerror}).")

    seen = {os.path.realpath(path) for path in (folder, *skip) if path}
    found = {}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        below = sorted(set(folders) - _SYSTEM_FOLDERS)
        folders.clear()
        for name in below:
            real = os.path.realpath(Path(parent, name))
            if not name.startswith(".") and real not in seen:
                seen.add(real)
                folders.append(name)
        under = PurePosixPath(*Path(parent).relative_to(folder).parts)
        for name in sorted(names):
            if not name.startswith(".") and PurePosixPath(name).suffix.lower() in SUFFIXES:
                found[under / name] = Path(parent, name)
    return found


_Files = dict[PurePosixPath, Path]
_Group = tuple[list[PurePosixPath], list[PurePosixPath]]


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
    sides = [
        {name: path for name, path in files.items() if marks & set(_words(name.stem))}
        for marks in (_INFRARED, _VISIBLE)
    ]
    both = sides[0].keys() & sides[1].keys()
    for thermals, photos in _match(*(sorted(side.keys() - both) for side in sides)):
        if len(thermals) == len(photos) == 1:
            name = _result_name(thermals[0], photos[0])
            pairing.pairs.append(Pair(name, files.pop(thermals[0]), files.pop(photos[0])))
    pairing.pairs += [Pair(str(name.with_suffix("")), path, None) for name, path in files.items()]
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


def _match(left: Iterable[PurePosixPath], right: Iterable[PurePosixPath]) -> Iterator[_Group]:
    """Group names that are equal, then those that are equal but for their marks."""
    rest: _Group = (list(left), list(right))
    keys: tuple[Callable[[PurePosixPath], object], ...] = (
        lambda name: name.with_suffix(""),
        lambda name: _fold(str(name.with_suffix(""))),
        lambda name: tuple(map(_unmarked, name.with_suffix("").parts)),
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


def _words(stem: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", _fold(stem))


def _unmarked(stem: str) -> tuple[str, ...]:
    return tuple(word for word in _words(stem) if word not in _MARKS)


def _result_name(infrared: PurePosixPath, visible: PurePosixPath) -> str:
    """The infrared's name, less any mark that the visible's does not share: 7 for IR7 and VIS7."""
    stem = infrared.stem
    for word in set(_words(stem)) - set(_words(visible.stem)):
        alone = rf"(?<![^\W\d_]){word}(?![^\W\d_])"
        stem = re.sub(rf"^{alone}[-_. ]*|[-_. ]*{alone}", "", stem, flags=re.IGNORECASE)
    return str(infrared.parent / (stem or infrared.stem))


def _without_clashes(pairing: Pairing) -> Pairing:
    """Leave out pairs whose results would be one file on a disk that ignores letter case."""
    by_name = defaultdict(list)
    for pair in sorted(pairing.pairs, key=lambda pair: pair.name):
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
