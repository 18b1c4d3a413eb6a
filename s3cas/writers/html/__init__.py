"""Self-contained pages to look at. They hold no column of the input and fetch nothing."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.entries import Entry, entries
from s3cas.framework.cas import metadata
from s3cas.framework.documents import Document
from s3cas.framework.output import write_file
from s3cas.framework.running.naming import Names
from s3cas.framework.writer import Writer
from s3cas.writers.html.index import INDEX, Index
from s3cas.writers.html.note import note_page
from s3cas.writers.html.reasons import explanations_of
from s3cas.writers.html.tally import Tally, tally


def to_html(cas: Cas) -> str:
    """The CAS as one page."""
    return _page(cas, metadata(cas).documentId or "Note")[0]


def _page(cas: Cas, title: str, index: str | None = None) -> tuple[str, list[Entry]]:
    # Explaining comes first, since it is quicker while the annotations are still columns.
    explanations, found = explanations_of(cas), entries(cas)
    return note_page(cas, found, explanations, title, index), found


class HtmlWriter(Writer):
    """OUT/<document>.html, and OUT/index.html with the documents and concepts"""

    pattern = "*.html"
    readable, takes_lists = False, True

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        super().__init__(folder, plugin_types)
        self._index, self._names = Index(), Names()
        self._names.claim([Path(INDEX).stem])

    @staticmethod
    def render(cas: Cas, name: str) -> tuple[str, tuple[Any, ...]]:
        page, found = _page(cas, name, "../" * name.count("/") + INDEX)
        return page, tuple(tally(cas, found))

    @staticmethod
    def frame(cas: Cas) -> str:
        """The page for a notebook, in a frame so that neither one's styles reach the other."""
        lines = sum(1 + len(line) // 70 for line in cas.sofa_string.splitlines())
        height = min(max(170 + 30 * lines, 480), 720)
        return (
            f'<iframe title="Annotated note" sandbox="allow-scripts" style="width:100%;'
            f'height:{height}px;border:0" srcdoc="{escape(to_html(cas))}"></iframe>'
        )

    def write(self, document: Document, rendered: tuple[str, tuple[Any, ...]]) -> None:
        file = f"{self._names.claim(document.name.split('/'))}.html"
        self._store(file, rendered[0])
        if self._index.is_full():
            following = f"{self._names.claim([Path(INDEX).stem])}.html"
            self._store(self._index.file, self._index.page(following))
            self._index = Index(following, self._index.file)
        self._index.add(document.name, file, Tally(*rendered[1]))

    def close(self) -> None:
        self._store(self._index.file, self._index.page())

    def _store(self, file: str, page: str) -> None:
        write_file(self.folder, file, page.encode(errors="replace"))
