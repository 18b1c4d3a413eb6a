"""Text to tokens and sentences, by the classifiers' verdicts on periods and by layout."""

from typing import NamedTuple

from s3cas.segmentation.layout import PARAGRAPH, WRAP, inline_starts
from s3cas.segmentation.model import PeriodModel
from s3cas.segmentation.periods import Period, Survey, beyond_closers
from s3cas.segmentation.tokens import Tokens, attach_periods

_RUNS_ON = frozenset(",;:.!?")
_LISTED = frozenset(["title", "leading", "trailing", "short", "dotted"])
_LETTERS = frozenset(["small letter", "capital letter"])
_ORDINALS = frozenset(["ordinal", "day and month", "roman"])


class Segments(NamedTuple):
    """A text's tokens, and the offsets at which its sentences begin and end."""

    tokens: Tokens
    """A short form's period is part of its token."""
    begins: list[int]
    ends: list[int]


def segment(text: str, model: PeriodModel) -> Segments:
    """Divide a text into tokens and sentences."""
    survey = model.survey(text)
    tokens = survey.tokens
    words = tokens.words
    if not words:
        return Segments(tokens, [], [])
    starts = {0, *(place for place, kind in survey.lines.items() if kind != WRAP)}
    attached = []
    for period in survey.periods:
        short_form, ends = judge(period, tokens, model)
        if short_form and words[period.place] == ".":
            attached.append(period.place)
        if ends:
            starts.add(period.following)
        else:
            starts.discard(period.following)
    starts.update(_after_stops(survey))
    starts.difference_update(place + 1 for place in survey.markers)
    starts.update(inline_starts(tokens, sorted(starts), model.lexicon))
    firsts = sorted(starts - {len(words)})
    begins = [tokens.begins[place] for place in firsts]
    ends_at = [tokens.ends[place - 1] for place in [*firsts[1:], len(words)]]
    return Segments(attach_periods(tokens, attached), begins, ends_at)


def judge(period: Period, tokens: Tokens, model: PeriodModel) -> tuple[bool, bool]:
    """Whether the period belongs to a short form, and whether it ends a sentence.

    The classifiers learn only from periods before white space. For other periods, rules about the
    words on both sides limit what the classifiers may decide.
    """
    _, left, gap, right, _ = period.surroundings
    short_form = left != "mark" and ("." in period.left[-1:] or model.is_short_form(period))
    if gap == PARAGRAPH:
        return short_form, True
    if left == "mark" and period.left != ".":
        parted = bool(tokens.gaps[period.following]) or right.startswith("capital")
        return False, parted and period.right not in _RUNS_ON
    if tokens.gaps[period.following]:
        return short_form, period.right not in _RUNS_ON and model.ends_sentence(period, short_form)
    if right.startswith("capital") and len(period.right) + len(period.left) > 2:
        return short_form, model.ends_sentence(period, short_form)  # A space is missing.
    if left in _ORDINALS:
        return model.lexicon.ordinals, False
    unlisted = left.startswith("unknown") and model.lexicon.ordinals
    return left in _LISTED or (short_form and (left in _LETTERS or unlisted)), False


def _after_stops(survey: Survey) -> list[int]:
    """The places where a sentence starts after a question mark, exclamation mark or ellipsis."""
    words, gaps = survey.tokens.words, survey.tokens.gaps
    starts = []
    for place in survey.stops:
        following = beyond_closers(survey.tokens, place)
        if not place or following == len(words) or words[following] in _RUNS_ON:
            continue
        capital = words[following][0].isupper()
        if words[place] in "!?":
            # Not "?fracture", nor "a (new?) lesion".
            closes = not gaps[place] or (capital and bool(gaps[following]))
            ends = closes and (capital or (following == place + 1 and bool(gaps[following])))
            ends = ends and (words[place - 1][-1].isalnum() or words[place - 1] in "!?)%")
        else:
            ends = capital
        if ends:
            starts.append(following)
    return starts
