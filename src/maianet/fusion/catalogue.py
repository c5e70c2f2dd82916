"""Finding a fusion method by its name or file."""

import os

from maianet.fusion.classical import CLASSICAL
from maianet.fusion.method import Method

DEFAULT_MODEL = "fast"


def load_method(
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    device: str = "cpu",
    threads: int | None = None,
    precision: str = "float32",
) -> Method:
    """Load a classical method, a shipped model or a model file. `threads=None` uses all cores."""
    if isinstance(model, str) and model in CLASSICAL:
        return CLASSICAL[model]
    from maianet.fusion.trained import TrainedMethod

    return TrainedMethod(model, device, threads, precision)
