"""Where fused frames go: a video file, a folder of pictures, a pipe or a stream."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import count, islice, takewhile, tee
from pathlib import Path

from maianet.errors import OutputError
from maianet.io.atomic import atomic_path, make_folder, sweep
from maianet.io.outputs import check_output, is_ours, same_file
from maianet.io.pictures import write_picture
from maianet.io.video.live import RETRY_SECONDS
from maianet.io.video.pixels import Planes
from maianet.io.video.places import Place, is_address, is_camera, is_file, shown
from maianet.io.video.writer import Encoding, VideoWriter, container_format, is_marked


def check_destination(output: Place, inputs: Sequence[Place], overwrite: bool) -> None:
    """Refuse what can be refused before any input is opened."""
    if is_camera(output) or str(output) in map(str, inputs):
        raise OutputError(f"{shown(output)}: is an input. Choose another output.")
    if not is_file(output):
        return
    path, files = Path(output), [Path(place) for place in inputs if is_file(place)]
    if path.suffix and not path.is_dir():
        container_format(path)
        check_output(path, files, overwrite or is_marked(path))
    elif any(same_file(folder, file) for folder in (path, *path.parents) for file in files):
        raise OutputError(f"{path}: is in an input. Choose a folder outside the inputs.")


class FileSink:
    """A video file that appears when it is closed. A stopped run never replaces an older result."""

    def __init__(self, path: Path, encoding: Encoding, inputs: list[Path], overwrite: bool) -> None:
        self._path = self._first = path
        if path.exists():
            self._first = path.with_suffix(f".partial{path.suffix}")
            check_output(self._first, inputs, overwrite or is_marked(self._first))
        sweep([path, self._first])
        self._stack = ExitStack()
        self._writer = VideoWriter(
            self._stack.enter_context(atomic_path(self._first)), path, encoding
        )
        self.write = self._writer.write

    def finish(self, complete: bool) -> Place:
        self._writer.finish(complete)
        self._stack.close()
        return self._first.replace(self._path) if complete else self._first

    def abandon(self) -> None:
        self._writer.abandon()
        self._stack.__exit__(OutputError, OutputError(), None)


class DirectSink:
    """A pipe, a stream or a live recording: each frame is out as soon as it is written."""

    def __init__(
        self, place: Place, encoding: Encoding, patience: float, notify: Callable[[str], None]
    ) -> None:
        if is_file(place):
            make_folder(Path(place).parent)
        self._place, self._encoding = place, encoding
        self._patience, self._notify = patience, notify
        self._writer = VideoWriter(place, place, encoding)
        self._began: float | None = None
        self._lost = math.inf

    def write(self, seconds: float, fused: Planes) -> None:
        if is_address(self._place) and not self._encoding.live and self._began:
            time.sleep(
                max(0, self._began + seconds - time.monotonic())
            )  # receivers expect real time
        try:
            self._writer.write(seconds, fused)
        except OutputError:
            if not (self._began and self._encoding.live and is_address(self._place)):
                raise
            self._prepare_to_reconnect()
            if time.monotonic() > self._lost + self._patience:
                raise
        else:
            self._began, self._lost = self._began or time.monotonic(), math.inf

    def finish(self, complete: bool) -> Place:
        self._writer.finish(complete)
        return self._place

    def abandon(self) -> None:
        self._writer.abandon()

    def _prepare_to_reconnect(self) -> None:
        if self._lost == math.inf:
            self._lost = time.monotonic()
            self._notify(f"output {shown(self._place)}: was lost. Reconnecting.")
        self._writer.abandon()
        self._writer = VideoWriter(self._place, self._place, self._encoding)
        time.sleep(RETRY_SECONDS)


class FolderSink:
    """Pictures numbered from 000001."""

    def __init__(self, folder: Path, suffix: str, live: bool, overwrite: bool) -> None:
        make_folder(folder)
        self._folder, self._overwrite = folder, overwrite
        self._paths, earlier = tee(folder / f"{number:06}{suffix}" for number in count(1))
        known = list(islice(earlier, len(list(folder.iterdir())) + 1))
        sweep(known)
        if live and known[0].exists() and not overwrite:
            raise OutputError(
                f"{folder}: holds frames already. Choose another, or add --overwrite."
            )

    def write(self, seconds: float, fused: Planes) -> None:
        path = next(self._paths)
        check_output(path, overwrite=self._overwrite)
        write_picture(path, fused.picture)

    def finish(self, complete: bool) -> Place:
        if complete:  # the end of an earlier, longer clip would pass for part of this one
            for path in takewhile(is_ours, self._paths):
                path.unlink()
        return self._folder

    def abandon(self) -> None:
        pass


type Sink = FileSink | DirectSink | FolderSink
