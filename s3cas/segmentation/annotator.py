"""The `sentences` annotator."""

from dataclasses import dataclass

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.annotator import Annotator
from s3cas.segmentation.abbreviations import abbreviations
from s3cas.segmentation.periods import short_form_periods
from s3cas.segmentation.sentences import sentence_starts
from s3cas.segmentation.tokens import attach_periods, tokenize


@dataclass
class Sentences(Annotator):
    """Finds tokens, sentences and abbreviations, by punctuation and layout."""

    writes = ("Sentence", "Token", "Abbreviation")

    def process(self, cas: Cas) -> None:
        text = cas.sofa_string
        tokens = tokenize(text)
        tokens = attach_periods(tokens, short_form_periods(tokens))
        begins, ends = tokens.begins, tokens.ends
        starts = sentence_starts(text, tokens)
        stops = [*starts[1:], len(begins)] if starts else []
        cases.annotate(cas, "Sentence", [begins[i] for i in starts], [ends[i - 1] for i in stops])
        cases.annotate(cas, "Token", begins, ends)
        found = abbreviations(text, tokens)
        cases.annotate(
            cas,
            "Abbreviation",
            [begins[place] for place, _ in found],
            [ends[place] for place, _ in found],
            expansion=[expansion for _, expansion in found],
        )
