"""`maianet fuse`: pictures, camera files, folders, videos and live streams."""

import math
import signal
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from maianet.cli import warn
from maianet.cli.progress import progress_bar
from maianet.errors import InputError, MaianetError, OutputError
from maianet.io.video.places import PIPE, is_file, is_video, shown
from maianet.io.video.timing import Timing

if TYPE_CHECKING:
    from maianet.jobs.folder import FolderJob
    from maianet.jobs.video import VideoReport

Range = tuple[float, float] | None
INTERRUPTED = 130


def fuse(
    inputs: Annotated[
        list[str],
        Argument(
            metavar="INFRARED VISIBLE",
            help="Two pictures, folders, videos, cameras or stream addresses. "
            "Or one FLIR file, or one folder from a camera's card.",
        ),
    ],
    output: Annotated[
        str,
        Option(
            "--output", "-o", metavar="OUT", help="Picture, folder, video, address, or - (pipe)."
        ),
    ],
    model: Annotated[
        str,
        Option(metavar="NAME|FILE", help="fast, paper, max, mean, pyramid, gtf or a model file."),
    ] = "fast",
    device: Annotated[Literal["cpu", "cuda"], Option(help="Where the model runs.")] = "cpu",
    precision: Annotated[
        Literal["float32", "bfloat16"], Option(help="bfloat16 speeds `paper` up; needs [train].")
    ] = "float32",
    align: Annotated[
        str | None,
        Option(
            metavar="auto|resize|none|RIG",
            help="By default, pairs are aligned unless they already line up.",
        ),
    ] = None,
    extent: Annotated[
        Literal["full", "overlap"], Option(help="Keep the whole photo, or what both cameras saw.")
    ] = "full",
    style: Annotated[
        Literal["natural", "heat", "edges"],
        Option(help="heat tints warm and cold areas; edges draws detail on a thermal palette."),
    ] = "natural",
    palette: Annotated[
        str | None, Option(metavar="NAME", help="Colours for heat and edges, such as iron.")
    ] = None,
    colour_bar: Annotated[
        bool, Option("--colour-bar", "--color-bar", help="Draw the scale of heat or edges.")
    ] = False,
    celsius: Annotated[
        Range, Option("--range", metavar="LOW HIGH", help="The thermal range, in Celsius.")
    ] = None,
    range_counts: Annotated[
        Range, Option(metavar="LOW HIGH", help="The thermal range, in the file's own values.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace files that maianet did not write.")
    ] = False,
    strip_metadata: Annotated[
        bool, Option("--strip-metadata", help="Leave out the visible's EXIF, GPS and XMP.")
    ] = False,
    picture_format: Annotated[
        Literal["png", "jpg", "tif", "webp", "bmp"],
        Option("--format", help="Folders: the results' format."),
    ] = "png",
    shared_range: Annotated[
        bool | None,
        Option(
            "--shared-range/--own-range",
            show_default=False,
            help="Folders: one thermal range for all (default for heat and edges), or one each.",
        ),
    ] = None,
    workers: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Folders: pairs at a time; one a core if unset."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Folders: run on this Dask cluster.")
    ] = None,
    offset: Annotated[
        float, Option(metavar="SECONDS", help="Video: how much later the infrared began.")
    ] = Timing.offset,
    duration: Annotated[
        float, Option(metavar="SECONDS", show_default=False, help="Video: stop after this long.")
    ] = math.inf,
    fps: Annotated[
        float | None, Option(metavar="RATE", help="Video: the rate of folders of frames; else 30.")
    ] = None,
    infrared_fps: Annotated[
        float | None,
        Option(metavar="RATE", help="Video: the infrared folder's rate, if it differs."),
    ] = None,
    reconnect: Annotated[
        float, Option(metavar="SECONDS", help="Live: how long to try for a lost stream, or inf.")
    ] = Timing.reconnect,
) -> None:
    """Fuse a pair of pictures, a camera file, folders, videos or live streams."""
    from maianet.fuser import Fuser
    from maianet.io.atomic import sweep
    from maianet.jobs.pair import Saving, fuse_pair
    from maianet.options import Options

    options = Options(
        model=model,
        device=device,
        precision=precision,
        align=align,
        extent=extent,
        style=style,
        palette=palette,
        colour_bar=colour_bar,
        range=celsius,
        range_counts=range_counts,
    )
    saving = Saving(overwrite, strip_metadata, f".{picture_format}")
    timing = Timing(offset, duration, fps, infrared_fps, reconnect)
    kind = _kind(inputs, output)
    if kind != "video" and timing != Timing():
        raise InputError("Options of time are for video. Give an output such as out.mp4.")
    if kind != "folder" and (scheduler or workers or shared_range is not None):
        raise InputError("--scheduler, --workers and the shared range are for folders of pictures.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    infrared, visible = inputs[0], inputs[-1]
    photo = Path(visible) if len(inputs) == 2 else None

    if kind == "pair":
        sweep([Path(output)])
        with progress_bar() as progress:
            fuser = Fuser.from_options(options)
            fuse_pair(Path(infrared), photo, Path(output), fuser, saving, progress=progress)
    elif kind == "folder":
        from maianet.jobs.folder import FolderJob

        job = FolderJob(
            Path(infrared),
            photo,
            Path(output),
            options,
            saving,
            shared_range=shared_range,
            scheduler=scheduler,
            workers=workers,
        )
        _run_folder(job, output)
    else:
        from maianet.jobs.video import fuse_video

        with progress_bar() as progress:
            fuser = Fuser.from_options(options)
            report = fuse_video(infrared, visible, output, fuser, timing, saving, progress, warn)
        _end_video(report)


def _kind(inputs: list[str], output: str) -> Literal["pair", "folder", "video"]:
    if len(inputs) > 2:
        raise InputError("Too many inputs. Give one or two; for many pictures, give their folders.")
    for place in inputs:
        if not place or (is_file(place) and not Path(place).exists()):
            raise InputError(f"{shown(place)}: does not exist. Check the name.")
    if not output:
        raise OutputError("The output's name is empty. Give one after -o.")
    if any(map(is_video, (*inputs, output))):
        if len(inputs) < 2:
            raise InputError("Video needs two inputs: the infrared, then the visible.")
        if output == PIPE and sys.stdout.isatty():
            raise OutputError("-o - writes video, not text. Pipe it on, as in: -o - | ffplay -")
        return "video"
    folders = [Path(place).is_dir() for place in inputs]
    if any(folders) and not all(folders):
        raise InputError(f"{' and '.join(inputs)}: give two files or two folders, not one of each.")
    return "folder" if all(folders) else "pair"


def _run_folder(job: FolderJob, output: str) -> None:
    for problem in job.problems:
        warn(f"error: {problem}")
    counts = Counter({"fused": 0, "already up to date": 0, "left out": 0})
    try:
        with progress_bar() as progress:
            for outcome in job.run():
                if isinstance(outcome, MaianetError):
                    warn(f"error: {outcome}")
                    counts["left out"] += 1
                else:
                    counts["fused" if outcome else "already up to date"] += 1
                progress(counts.total(), len(job.pairs))
    except KeyboardInterrupt:
        warn(f"Stopped after {counts.total()} of {len(job.pairs)} pairs. Run it again to go on.")
        raise typer.Exit(INTERRUPTED) from None
    counts["left out"] += len(job.problems)
    warn(f"{output}: {', '.join(f'{count} {what}' for what, count in counts.items() if count)}.")
    if counts["left out"]:
        raise typer.Exit(1)


def _end_video(report: VideoReport) -> None:
    for problem in report.problems:
        warn(f"error: {problem}")
    if isinstance(report.stop, MaianetError):
        raise MaianetError(f"{report.stop} {report}")
    warn(report)
    if report.problems:
        raise typer.Exit(1)
    if report.stop and not report.live:  # Ctrl-C is how a live run ends
        raise typer.Exit(INTERRUPTED)
