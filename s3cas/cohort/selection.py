"""The `select` line of a query: names of criteria joined by `and`, `or`, `not` and brackets."""

import re
from collections.abc import Sequence

from s3cas.framework.errors import S3casError, unknown

OPERATORS = ("and", "or", "not")
MAX_WORDS = 200
_WORD = re.compile(r"[\w-]+|\S")


def selection_sql(select: str, names: Sequence[str]) -> str:
    """The line as an SQL condition, in which the first criterion is `met_0`, and so on.

    Each word is replaced by one of ours, so none of the user's text is in the result.
    """
    words = _WORD.findall(select)
    if len(words) > MAX_WORDS:
        raise S3casError(f"may have at most {MAX_WORDS} words and brackets")
    columns = {name.casefold(): f"met_{number}" for number, name in enumerate(names)}
    sql, depth, wants_name = [], 0, True
    for word in words:
        key = word.casefold()
        if wants_name and key in ("not", "("):
            depth += key == "("
        elif wants_name and key in columns:
            key, wants_name = columns[key], False
        elif wants_name and key not in (*OPERATORS, ")"):
            raise unknown("criterion", word, names)
        elif not wants_name and key in ("and", "or"):
            wants_name = True
        elif not wants_name and key == ")" and depth:
            depth -= 1
        else:
            expected = "the name of a criterion" if wants_name else "'and' or 'or'"
            raise S3casError(f"expected {expected}, but found '{word}'")
        sql.append(key)
    if wants_name:
        raise S3casError("ends where the name of a criterion is expected")
    if depth:
        raise S3casError("a bracket is not closed")
    return " ".join(sql)
