"""The comparison report: one offline page, beside its tables and the pictures that it shows."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from maianet.arrays import Picture
from maianet.errors import OutputError
from maianet.io.outputs import mark
from maianet.io.pictures import write_picture
from maianet.metrics.results import CONFIDENCE, Results
from maianet.reports import formats
from maianet.reports.table import Table, is_lower_better
from maianet.text import printable

SOURCES = ("infrared", "visible")


@dataclass(frozen=True)
class Report:
    """`output` is a folder, or the page itself; the other files then go into NAME_files."""

    output: Path
    methods: Sequence[str]

    @property
    def folder(self) -> Path:
        is_page = self.output.suffix.lower() in (".html", ".htm")
        return self.output.with_name(f"{self.output.stem}_files") if is_page else self.output

    @property
    def page(self) -> Path:
        return self.folder / "index.html" if self.folder == self.output else self.output

    @property
    def albums(self) -> list[Path]:
        """A folder for each source and method. The numbers keep like names apart on any disk."""
        names = [re.sub(r"[^\w-]+", "_", name, flags=re.ASCII)[:40] for name in self.methods]
        numbered = (f"{number}-{name}" for number, name in enumerate(names, 1))
        return [self.folder / "pictures" / name for name in (*SOURCES, *numbered)]

    def check(self, pairs: Iterable[str], inputs: Sequence[Path], overwrite: bool) -> None:
        """Refuse, before the work, to replace an input or somebody else's file."""
        albums = {album.resolve() for album in self.albums}
        around = {self.folder.resolve(), *self.folder.resolve().parents}
        if any(p.parent.resolve() in around or albums & {*p.resolve().parents} for p in inputs):
            raise OutputError(f"{self.output}: would be among the inputs. Choose another place.")
        texts = [self.page, self.folder / "scores.csv", *formats.table_paths(self.folder / "table")]
        pictures = [path for name in pairs for path in self._pictures(name)]
        formats.check_outputs([*texts, *pictures], (), overwrite)

    def keep(self, name: str, pictures: list[Picture]) -> None:
        """Save one pair's sources and results. PNG, so that no artefact in them is the report's."""
        for path, picture in zip(self._pictures(name), pictures, strict=True):
            write_picture(path, picture)

    def write(self, results: Results, table: Table) -> None:
        """Write the tables, and then the page."""
        formats.write_table(table, self.folder / "table")
        formats.write_text(self.folder / "scores.csv", formats.scores_csv(results))
        pages = Environment(
            loader=PackageLoader("maianet.reports"), autoescape=True, undefined=StrictUndefined
        )
        html = pages.get_template("report.html").render(
            mark=mark(),
            table=table,
            heading=formats.heading,
            results=results,
            confidence=CONFIDENCE,
            is_lower_better=is_lower_better,
            printable=printable,
            files=self._link(self.folder),
            data=self._data(results),
        )
        formats.write_text(self.page, html)

    def _data(self, results: Results) -> dict[str, object]:
        """What the page's script needs for the plots and the viewer."""
        return {
            "pairs": [printable(pair.name) for pair in results.pairs],
            "files": [quote(os.fsencode(f"{pair.name}.png")) for pair in results.pairs],
            "sources": SOURCES,
            "methods": [printable(method) for method in self.methods],
            "albums": [self._link(album) for album in self.albums],
            "metrics": [
                {
                    "name": metric,
                    "heading": formats.heading(metric),
                    "sign": -1 if is_lower_better(metric) else 1,
                    "values": [
                        [formats.json_score(v) for v in results.values(m, metric).round(6).tolist()]
                        for m in self.methods
                    ],
                }
                for metric in results.metrics()
            ],
        }

    def _pictures(self, name: str) -> list[Path]:
        return [album / f"{name}.png" for album in self.albums]

    def _link(self, path: Path) -> str:
        return quote(os.fsencode(path.relative_to(self.page.parent).as_posix()))
