"""A solved alignment, and its JSON file."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from maianet.alignment.geometry import Matrix, Size, outline, size_of, stretch
from maianet.alignment.lens import lens_centre, straighten
from maianet.arrays import Picture
from maianet.errors import InputError
from maianet.io.atomic import write_bytes
from maianet.io.outputs import mark

FORMAT = "maianet-rig"
VERSION = 1
MAX_BYTES = 1 << 20


@dataclass(frozen=True, eq=False)
class Rig:
    """Where the thermal view lies in the visible picture.

    `matrix` is the 3×3 map from infrared to visible pixel coordinates, with pixel centres at
    integers. Sizes are (width, height); a rig without them is applied to pictures of any size.
    `confidence` is in standard deviations above chance, and `source` says how the rig was found.
    `lens` is the small radial correction that the infrared gets before the matrix is applied.
    """

    matrix: Matrix
    infrared_size: Size | None = None
    visible_size: Size | None = None
    confidence: float | None = None
    source: str = "given"
    lens: float = 0

    def __post_init__(self) -> None:
        matrix = np.array(self.matrix, np.float64)
        if matrix.shape != (3, 3) or not np.isfinite(matrix).all():
            raise InputError("a rig's matrix must be 3×3 finite numbers")
        if np.linalg.matrix_rank(matrix) < 3 or matrix[2, 2] == 0:
            raise InputError("a rig's matrix must be invertible")
        if not abs(self.lens) < 1:
            raise InputError("a rig's lens term must lie between -1 and 1")
        matrix /= matrix[2, 2]
        matrix.flags.writeable = False
        object.__setattr__(self, "matrix", matrix)

    @classmethod
    def resizing(cls, infrared: Size, visible: Size) -> Rig:
        """The rig of two pictures that show the same view."""
        source = "none" if infrared == visible else "resize"
        return cls(stretch(infrared, visible), infrared, visible, source=source)

    @property
    def is_identity(self) -> bool:
        return bool((self.matrix == np.eye(3)).all()) and not self.lens

    def fits(self, infrared: Size, visible: Size) -> bool:
        """Whether the rig is for pictures of these sizes."""
        return (
            self.infrared_size in (None, infrared)
            and self.visible_size in (None, visible)
            # A perspective map must not fold the picture through infinity.
            and bool((outline(infrared) @ self.matrix[2, :2] > -1).all())
        )

    def straightened(self, infrared: Picture, visible: Size) -> Picture:
        """`infrared` with the lens correction made, ready for the matrix."""
        return straighten(infrared, self.lens, lens_centre(self.matrix, size_of(infrared), visible))

    def to_json(self) -> str:
        fields = {"format": FORMAT, "version": VERSION, **vars(self)}
        fields["matrix"] = self.matrix.tolist()
        lines = (f'  "{name}": {json.dumps(value)}' for name, value in fields.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rig file, marked as maianet's own so that a later run may replace it."""
        text = self.to_json().replace("{", f'{{\n  "written_by": "{mark()}",', 1)
        write_bytes(Path(path), text.encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Rig:
        """Read a rig file. Only its "matrix" is required."""
        try:
            with Path(path).open("rb") as file:
                fields = json.loads(file.read(MAX_BYTES))
            if not isinstance(fields, dict) or "matrix" not in fields:
                raise ValueError('it has no "matrix"')
            if fields.get("version", VERSION) != VERSION:
                raise ValueError(f"its version is {fields['version']!r}, and ours is {VERSION}")
            confidence = fields.get("confidence")
            return cls(
                fields["matrix"],
                _size(fields.get("infrared_size")),
                _size(fields.get("visible_size")),
                None if confidence is None else float(confidence),
                str(fields.get("source", "given")),
                float(fields.get("lens", 0)),
            )
        except OSError as error:
            raise InputError(
                f"{path}: cannot be read as a rig ({error.strerror}). "
                "--align takes auto, resize, none or a file from `maianet align`."
            ) from error
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            raise InputError(
                f"{path}: is not a usable rig ({error}). Make one with `maianet align`."
            ) from error


def _size(value: list[int] | None) -> Size | None:
    if value is None:
        return None
    width, height = value
    return int(width), int(height)
