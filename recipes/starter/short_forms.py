"""The senses of short forms and ambiguous words: model-written tables, and Vanderbilt's notes."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from recipes.starter import clinical_list, lists, names
from recipes.starter.draft import Draft
from s3cas.framework.files import open_text
from s3cas.vocabulary import words
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.semantic_types import GROUP, abbreviation

_CLINICAL_GROUPS = ("DISO", "CHEM", "PROC", "DEVI", "ANAT")


class Sense(NamedTuple):
    """A row of senses/short_forms.tsv or senses/words.tsv."""

    forms: list[str]
    semantic_type: str
    name: str
    share: float
    """Of the uses of each form, from 0 to 1."""
    cues: list[str]


def read() -> list[Sense]:
    return [
        Sense(lists.values(forms), kind, name, float(share) / 100, cues.split())
        for table in ("short_forms", "words")
        for forms, kind, name, share, cues in lists.rows(f"senses/{table}.tsv", 5)
    ]


def add_missing_concepts(draft: Draft) -> None:
    """Make the concepts that only the tables have, in time for them to get codes and parents."""
    for sense in read():
        if not draft.holders(sense.name):
            source, kind = clinical_list.SOURCE, sense.semantic_type
            identifier = clinical_list.identifier(source, kind, sense.name)
            draft.add(Concept(identifier, sense.name, (abbreviation(kind),), (source,)))


def add_to(draft: Draft, data: Path) -> None:
    """Give each sense's concept its short forms."""
    for sense in read():
        concept = _find(draft, sense)
        if concept.id not in draft.listed_names:
            # The table has the name that notes use, where MeSH has "Anemia, Aplastic".
            concept.name, *concept.synonyms = dict.fromkeys([sense.name, *concept.names])
        for form in sense.forms:
            draft.share(concept, form)
    for form, long_form in _vanderbilt(data / "vocabularies" / "abbreviations"):
        holders = draft.holders(long_form)
        is_free = not draft.holders(form) and not draft.holders(form.lower())
        if is_free and len(holders) == 1 and names.group(holders[0]) in _CLINICAL_GROUPS:
            draft.share(holders[0], form)


def _find(draft: Draft, sense: Sense) -> Concept:
    """The concept with the sense's name: by preference of its group, and preferring that name."""
    return min(
        draft.holders(sense.name),
        key=lambda concept: (
            names.group(concept) != GROUP[sense.semantic_type],
            names.key(concept.name) != names.key(sense.name),
        ),
    )


def _vanderbilt(folder: Path) -> Iterator[tuple[str, str]]:
    """Short forms in capitals, each with the sense that nearly all its uses have.

    Two letters mean too many other things at other hospitals, so those are left out.
    """
    for path in sorted(folder.glob("vanderbilt_*")):
        with open_text(path) as stream:
            for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE):
                form = row["abbreviation"].upper()
                is_acronym = len(form) > 2 and form.isalpha() and words.is_acronym(form)
                is_usual = f"{form}_" in row["variation"] and float(row["frequency"]) >= 0.9
                if is_acronym and is_usual and not names.is_everyday(form):
                    yield form, row["sense"]
