"""One small model of each kind that a user can make, and the shortest pipeline that uses it."""

import shutil
from pathlib import Path

from support import write

FORMATS = Path(__file__).parent / "formats"
_SENTENCES = "sentences: {model: ./sentences}"
_TAGGED = f"{_SENTENCES}, tagger: {{model: ./tagger-tnt}}"
_TERMS = f"{_SENTENCES}, concepts: {{vocabulary: ./vocabulary}}"
ANNOTATORS = {
    "sentences": _SENTENCES,
    "tagger-tnt": _TAGGED,
    "tagger-brill": _TAGGED.replace("tnt", "brill"),
    "tagger-network": _TAGGED.replace("tnt", "network"),
    "parser": f"{_TAGGED}, parser: {{model: ./parser}}",
    "disorders": f"{_TAGGED}, disorders: {{model: ./disorders, vocabulary: ./disorder-names}}",
    "vocabulary": _TERMS,
    "schema-by-type": f"{_TERMS}, features, s3: {{schema: ./schema-by-type}}",
}


def unpacked(scratch, version="1"):
    """A copy of that version's files, with a descriptor `KIND.yaml` for each kind."""
    folder = shutil.copytree(FORMATS / version, scratch / "stored")
    for archive in folder.glob("*.zip"):
        shutil.unpack_archive(archive, archive.with_suffix(""))
    for kind, annotators in ANNOTATORS.items():
        write(folder / f"{kind}.yaml", f"annotators: [{annotators}]")
    return folder
