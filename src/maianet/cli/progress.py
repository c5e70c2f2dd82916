"""The commands' progress bar."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial


@contextmanager
def progress_bar(label: str = "Fusing") -> Iterator[Callable[[float, float], None]]:
    """Yield `show(done, total)`. The bar appears on its first call, if stderr is a terminal."""
    with ExitStack() as stack:

        @cache
        def start() -> Callable[..., None]:
            from rich.console import Console
            from rich.progress import Progress, TimeElapsedColumn

            columns = *Progress.get_default_columns(), TimeElapsedColumn()
            console = Console(stderr=True, soft_wrap=True)
            bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
            return partial(stack.enter_context(bar).update, bar.add_task(label, total=None))

        def show(done: float, total: float) -> None:
            if sys.stderr.isatty():
                start()(completed=done, total=total if total < math.inf else None)

        yield show
