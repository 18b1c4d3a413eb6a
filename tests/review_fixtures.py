"""A small vocabulary for the tests of review and display, so that no shipped one matters."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import strategies as st

import s3cas

_PIECES = [
    "cold",
    "MS",
    "fever",
    "mitral stenosis",
    "mitral\r\nstenosis",
    "é",
    "🙂",
    "<b>",
    "&",
    ". ",
]
_PIECES += list(" \t\r\n\x0c\x85\xa0\u2028\u200e\ufeff\u200b\u202c\u2060") + ["\r\n", " ", " "]
texts = st.lists(st.sampled_from(_PIECES), max_size=25).map("".join)
_scratch = TemporaryDirectory()


@cache
def vocabulary():
    folder = Path(_scratch.name, "vocabulary")
    s3cas.build_vocabulary([Path(__file__).parent / "cases" / "review-vocabulary.tsv"], folder)
    return folder


@cache
def small_pipeline():
    return s3cas.load(vocabulary=vocabulary())


def reviewed(folder):
    """Each reviewed Mapping of a gold folder as (document, text, concept, type)."""
    return [
        (document.name, each.get_covered_text(), each.conceptId, each.semanticType)
        for document in s3cas.read(folder)
        for each in s3cas.select(document.to_cas(), "Mapping")
        if each.method == "reviewed"
    ]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}
