"""Recipes: the network, loss and schedules of a run, read from TOML."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from maianet.errors import InputError
from maianet.fusion.modelfile import read_model

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("recipes").glob("*.toml"))}


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class PaperNetwork(Table):
    kind: Literal["paper"] = "paper"
    width: PositiveInt = 16
    multiscale: bool = True
    attention: bool = True
    opposite: bool = False


class FastNetwork(Table):
    kind: Literal["fast"]
    width: PositiveInt = 16
    differential: bool = True
    multiscale: bool = True
    attention: bool = True


class PaperLoss(Table):
    kind: Literal["paper"] = "paper"
    illumination: NonNegativeFloat = 3
    auxiliary: NonNegativeFloat = 7
    texture: NonNegativeFloat = 50


class PictureLoss(Table):
    """The weights of the terms in `picture_losses`, and two settings of theirs."""

    kind: Literal["picture"]
    gradient: NonNegativeFloat = 7.5
    noise: NonNegativeFloat = 5
    transfer: NonNegativeFloat = 10
    similarity: NonNegativeFloat = 55
    fidelity: NonNegativeFloat = 1.2
    targets: NonNegativeFloat = 6.5
    lights: NonNegativeFloat = 10
    shade: NonNegativeFloat = 3
    halo: NonNegativeFloat = 2
    brightness: NonNegativeFloat = 0.6
    burn: NonNegativeFloat = 4
    identity: NonNegativeFloat = 10
    boost: NonNegativeFloat = 0.6
    target_share: NonNegativeFloat = 0.95


class Schedule(Table):
    """One stage. `batch` counts patches over all devices."""

    steps: PositiveInt
    batch: PositiveInt
    patch: Annotated[int, Field(ge=16)]
    group: PositiveInt = 1
    sampling: Literal["grid", "random"] = "random"
    optimizer: Literal["adam", "muon"] = "adam"
    rate: PositiveFloat = 0.001
    warmup: NonNegativeInt = 0
    decay: Literal["none", "linear"] = "none"
    clip: PositiveFloat | None = None

    @model_validator(mode="after")
    def _check_group(self) -> Self:
        if self.batch % self.group or (self.group > 1 and self.sampling == "grid"):
            raise ValueError("group must divide batch, and be 1 with grid sampling")
        return self

    def rate_at(self, step: int) -> float:
        left = 1 - step / self.steps if self.decay == "linear" else 1
        return self.rate * min(left, (step + 1) / (self.warmup + 1))


class Validation(Table):
    share: Annotated[float, Field(ge=0, le=0.5)] = 0.08
    pairs: PositiveInt = 16
    times: PositiveInt = 10


class Recipe(Table):
    seed: NonNegativeInt = 0
    precision: Literal["mixed", "float32"] = "float32"
    daylight: Literal["patch", "picture", "none"] = "picture"
    augment: bool = False
    network: Annotated[PaperNetwork | FastNetwork, Field(discriminator="kind")] = PaperNetwork()
    loss: Annotated[PaperLoss | PictureLoss, Field(discriminator="kind")] = PaperLoss()
    illumination: Schedule | None = None
    fusion: Schedule
    validation: Validation = Validation()


def read_recipe(source: str | Path, changes: dict[str, Any] | None = None) -> Recipe:
    """Read a shipped recipe or a TOML file, and lay the nested values of `changes` over it."""
    try:
        return Recipe.model_validate(_merged(_tables(source), changes or {}))
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        raise InputError(f"{source}: {key}: {fault['msg']}. See docs/training.md.") from error


def fine_tuning(model: str, changes: dict[str, Any]) -> Recipe:
    """The recipe that made `model`, shortened, at a tenth of its rate and without stage 1."""
    try:
        made = Recipe.model_validate(read_model(model).record.get("recipe"))
    except ValidationError as error:
        raise InputError(f"{model}: records no recipe known here. Give --recipe.") from error
    gentle = {"steps": 1000, "rate": made.fusion.rate / 10, "decay": "linear"}
    return changed(changed(made, {"illumination": None, "fusion": gentle}), changes)


def changed(recipe: Recipe, changes: dict[str, Any]) -> Recipe:
    return Recipe.model_validate(_merged(recipe.model_dump(), changes))


def _tables(source: str | Path) -> dict[str, Any]:
    try:
        tables = tomllib.loads(Path(SHIPPED.get(str(source), source)).read_text("utf-8-sig"))
    except OSError as error:
        names = ", ".join(SHIPPED)
        raise InputError(f"{source}: no such recipe. Give {names} or a TOML file.") from error
    except ValueError as error:
        raise InputError(f"{source}: {error}. Save the recipe as TOML, in UTF-8.") from error
    base = tables.pop("base", None)
    if base is None:
        return tables
    if str(base) not in SHIPPED:
        raise InputError(f"{source}: base must be one of {', '.join(SHIPPED)}.")
    return _merged(_tables(base), tables)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, new in changes.items():
        old = base.get(key)
        both = isinstance(old, dict) and isinstance(new, dict)
        same_kind = both and new.get("kind") in (None, base[key].get("kind"))
        merged[key] = _merged(base[key], new) if same_kind else new
    return merged
