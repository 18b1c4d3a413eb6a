"""The status of a mention that lies within a longer one."""

import re
from collections.abc import Sequence

from s3cas.assertion import natures as n
from s3cas.assertion.model import Assessed
from s3cas.framework.annotations.layers import Layer
from s3cas.framework.annotations.mentions import ALLERGY, PRESENT

_OF_ALLERGY = re.compile(r"(?i)allerg|intoleran|hypersensitiv|unverträglich")


def inherit(mentions: Layer, text: str, natures: Sequence[n.Nature], result: Assessed) -> None:
    """Give each nested mention the verdict of the mention around it, where that makes sense.

    The drug in `penicillin allergy` is an allergy, and the hernia of a planned or declined
    `hernia repair` is not made unreal by that.
    """
    verdicts, confidences = result
    outer, outer_begin, outer_end = 0, 0, -1
    rows = enumerate(mentions.rows("begin", "end", "nested"))
    for number, (begin, end, nested) in sorted(rows, key=lambda row: (row[1][0], -row[1][1])):
        if not nested and end > outer_end:
            outer, outer_begin, outer_end = number, begin, end
        if not nested or end > outer_end:
            continue
        verdict, sort = verdicts[outer], natures[number].sort
        is_undone = verdict.conditional or verdict.negated
        if sort == n.DRUG and verdict.status == PRESENT:
            if found := _OF_ALLERGY.search(text, outer_begin, outer_end):
                verdict = verdict._replace(status=ALLERGY, conditional=True, cue=found[0])
        elif sort == n.DISEASE and natures[outer].sort == n.PROCEDURE and is_undone:
            continue
        verdicts[number], confidences[number] = verdict, confidences[outer]
