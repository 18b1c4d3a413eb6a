"""The quick loader of our own XMI, held to the general one."""

import io
import random
import re
from unittest.mock import patch

import pytest
from conftest import ROOT
from foreign import FOREIGN, foreign_cases, plain
from hypothesis import given

import s3cas
from s3cas.framework.annotations.layers import layer
from s3cas.framework.formats.xmi import loading
from s3cas.framework.formats.xmi.columnar import load_own
from s3cas.framework.typesystem import typesystem

NOTES = [path.read_text() for path in sorted((ROOT / "examples" / "notes").iterdir())]
SHORT = 'HPI: No breast or ovarian <cancer> & "MS".\r\nCafé. Gave ASA 81 mg; K 3.2'


def content(cas):
    """All that a CAS holds, in the order of its indexes, and the id that it would give next."""
    view = [(each.xmiID, repr(plain(each, True))) for each in cas.select_all_fs()]
    return cas.sofa_string, view, s3cas.annotate(cas, "uima.tcas.Annotation", [0], [0])[0].xmiID


def by_general_loader(xmi, types):
    with patch.object(loading, "load_own", return_value=None):
        return loading.parse_xmi(io.BytesIO(xmi), types, "")


@pytest.mark.parametrize("name", ["clinical-en", "disorders"])
def test_what_a_pipeline_wrote_loads_as_columns_and_whole(name):
    pipeline = s3cas.load(name)
    for text in (*NOTES, SHORT, ""):
        xmi = s3cas.to_xmi(pipeline(s3cas.Document(text, "7", columns={"ward": "<3>", "x": ""})))
        cas = load_own(xmi, typesystem())
        assert not text or "sofa" in layer(cas, "Token")._columns
        general = by_general_loader(xmi, typesystem())
        for table in ("mappings", "medications", "measurements"):
            assert s3cas.table_rows(cas, table) == s3cas.table_rows(general, table)
        assert s3cas.to_xmi(load_own(xmi, typesystem())) == xmi
        assert content(cas) == content(general)


def test_a_loaded_note_can_be_changed_and_annotated_again(pipeline):
    xmi = s3cas.to_xmi(pipeline(SHORT))
    first, second = (load_own(xmi, typesystem()) for _ in range(2))
    s3cas.select(first, "Mapping")[0].candidates.elements[0].name = "changed"
    assert s3cas.select(first, "Candidate")[1].name == "changed"
    assert s3cas.to_xmi(second) == xmi
    general = by_general_loader(xmi, typesystem())
    assert content(pipeline(second)) == content(pipeline(general))


@given(foreign_cases())
def test_foreign_types_load_alike_or_are_left(cas):
    xmi = s3cas.to_xmi(cas)
    if quick := load_own(xmi, FOREIGN):
        assert content(quick) == content(by_general_loader(xmi, FOREIGN))


def edited(xmi, chance):
    """The file with one line moved, doubled or lost, or with one piece of it replaced."""
    lines = xmi.splitlines(keepends=True)
    place = chance.randrange(len(lines))
    if chance.random() < 0.2:
        line = lines.pop(place)
        for _ in range(chance.randrange(3)):
            lines.insert(chance.choice([place + 1, chance.randrange(len(lines))]), line)
    else:
        pieces = re.findall(r"\w+|\W", lines[place])
        others = [*pieces, "", "0", "1", "7", "30", "999", "-1", " ", "\n", "<!--", "-->", "/><a"]
        pieces[chance.randrange(len(pieces))] = chance.choice(others)
        lines[place] = "".join(pieces)
    return "".join(lines)


def test_an_edited_file_loads_as_by_the_general_loader_or_is_left_to_it(pipeline):
    xmi, chance, taken = s3cas.to_xmi(pipeline(SHORT)).decode(), random.Random(0), 0
    for _ in range(1500):
        changed = edited(xmi, chance).encode()
        if quick := load_own(changed, typesystem()):
            taken += changed != xmi.encode()
            assert content(quick) == content(by_general_loader(changed, typesystem())), changed
    assert taken > 30
