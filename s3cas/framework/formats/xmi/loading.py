"""Loading XMI strictly, from a file or a request, with errors that do not quote it."""

import re
import warnings
from bisect import bisect_left
from typing import IO

from cassis import Cas, TypeSystem, load_cas_from_xmi
from cassis.typesystem import TypeNotFoundError
from lxml import etree

from s3cas.framework import cas as cases
from s3cas.framework.documents import check_length
from s3cas.framework.errors import S3casError
from s3cas.framework.files import xml_errors

ROOT = "{http://www.omg.org/XMI}XMI"


def check_root(root: etree._Element) -> None:
    if root.tag != ROOT:
        raise S3casError("not XMI: its root element is not xmi:XMI")
    if root.getroottree().docinfo.doctype:
        raise S3casError("has a DOCTYPE, which XMI never needs and s3cas does not process")


def check_text(view: Cas) -> None:
    if view.sofa_string is None:
        raise S3casError(f"has no text in its view {view.get_sofa().sofaID}")
    check_length(len(view.sofa_string))


def parse_xmi(stream: IO[bytes], types: TypeSystem, remedy: str) -> Cas:
    """Load XMI that has passed `check_root`. `remedy` says how to supply missing types."""
    with xml_errors(), warnings.catch_warnings():
        warnings.filterwarnings("error", "Not mapping external offset")
        try:
            # Without a DOCTYPE there are no entities, so trust only lifts the size limits.
            cas = load_cas_from_xmi(stream, types, trusted=True)
        except TypeNotFoundError as error:
            raise S3casError(f"{error.message} Please {remedy}") from None
        except UserWarning as warning:
            offset = re.findall(r"-?\d+", str(warning))[0]
            raise S3casError(f"offset {offset} is outside the text or splits a character") from None
        except (KeyError, TypeError, ValueError, AttributeError, RuntimeError) as error:
            feature = re.search(r"keyword argument ('\w+')", str(error))
            if feature:
                raise S3casError(f"feature {feature[1]} is not declared; {remedy}") from None
            if isinstance(error, KeyError) and isinstance(missing := error.args[0], int):
                raise S3casError(
                    f"not valid XMI: no element has the xmi:id {missing}. If it was deleted, take "
                    "it out of the view's members and of whatever refers to it"
                ) from None
            raise S3casError("not valid XMI: an id, reference or value is broken") from None
    _convert_unindexed(cas)
    return cas


def _convert_unindexed(cas: Cas) -> None:
    """cassis leaves the offsets of annotations that are only referred to in UTF-16 units."""
    wide = {sofa.xmiID: cases.wide_characters(sofa.sofaString or "") for sofa in cas.sofas}
    if not any(wide.values()):
        return
    units = {id_: [place + n for n, place in enumerate(places)] for id_, places in wide.items()}
    for structure in cases.unindexed(cas):
        if hasattr(structure, "sofa") and hasattr(structure, "begin"):
            structure.begin -= bisect_left(units[structure.sofa.xmiID], structure.begin)
            structure.end -= bisect_left(units[structure.sofa.xmiID], structure.end)
