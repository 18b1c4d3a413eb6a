"""A site's table of changes, and filtering by group or value set after the sense is chosen."""

import openpyxl
import pytest
from support import covered, write

import s3cas
from s3cas import S3casError
from s3cas.framework.annotations.entries import entries

TERMS = """id,name,types,codes,parents
1,Multiple sclerosis,dsyn,,
1,MS,dsyn,,
2,Mitral stenosis,dsyn,,
2,MS,dsyn,,
3,Cold,dsyn,,
3,Colds,dsyn,,
3,Acute coryza,dsyn,,
4,cold,npop,,
5,Cold sore,dsyn,,4
6,Furosemide,phsu,RXNORM:4603,
7,Lasix,phsu,RXNORM:4603,6
8,AIDS,dsyn,,
9,aids,medd,,
"""


def changed(folder, rows, header="action,name,concept,types\n"):
    sources = [write(folder / "changes.csv", header + rows), write(folder / "terms.csv", TERMS)]
    return s3cas.build_vocabulary(sources, folder / "v")


def senses(vocabulary, name):
    return [concept.id for concept, _ in vocabulary.named(name)]


@pytest.mark.parametrize("concept", ["6", "6.0", "furosemide", "RXNORM:4603", "4603"])
def test_a_name_is_added_to_a_concept(tmp_path, concept):
    assert senses(changed(tmp_path, f"Add,water pill,{concept},"), "water pills") == ["6"]


def test_a_new_concept_can_get_more_names_and_is_made_once(tmp_path):
    changed(tmp_path, "add,FH,Frailty Hub,\nadd,Frailty Hub,,hcro")
    again = s3cas.build_vocabulary([tmp_path / "v", tmp_path / "changes.csv"], tmp_path / "w")
    assert senses(again, "FH") == senses(again, "frailty hub") == ["SITE:frailty-hub"]


def test_a_blocked_name_has_no_sense_in_any_spelling(tmp_path):
    vocabulary = changed(tmp_path, "block,cold,,\nblock,aids,,")
    assert senses(vocabulary, "cold") == senses(vocabulary, "Colds") == []
    assert vocabulary.concept("3").name == "Acute coryza"
    assert (senses(vocabulary, "cold sore"), senses(vocabulary, "AIDS")) == (["5"], ["8"])


def test_one_sense_of_a_name_is_blocked(tmp_path):
    vocabulary = changed(tmp_path, "block,MS,mitral stenosis,")
    assert (senses(vocabulary, "MS"), senses(vocabulary, "mitral stenosis")) == (["1"], ["2"])


def test_changes_in_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["Our changes"], [], ["Action", "Name", "Concept"], ["block", "MS", 2], [None]):
        workbook.active.append(row)
    workbook.save(tmp_path / "changes.xlsx")
    sources = [write(tmp_path / "terms.csv", TERMS), tmp_path / "changes.xlsx"]
    assert senses(s3cas.build_vocabulary(sources, tmp_path / "v"), "MS") == ["1"]


def test_a_blocked_name_can_be_given_one_sense(tmp_path):
    assert senses(changed(tmp_path, "add,MS,2,\nblock,MS,,"), "MS") == ["2"]


def test_blocking_an_unknown_name_warns(tmp_path, caplog):
    changed(tmp_path, "block,colt,,")
    assert "line 2: no concept has the name 'colt'" in caplog.text


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("blok,MS,,", "unknown action 'blok'. Did you mean 'block'"),
        ("block,MS,Lasix,", "'Lasix' is no sense of 'MS', which can mean Multiple sclerosis"),
        ("add,DS,MS,", "'MS' can mean Multiple sclerosis .1., Mitral stenosis .2."),
        ("add,DS,8.41E+07,", "no concept has the id, code or name"),
        ("add,DS,,", "give the concept that the name means"),
        ("block,,1,", "the name is empty"),
    ],
)
def test_a_bad_change_is_refused_with_its_line(tmp_path, row, message):
    with pytest.raises(S3casError, match=f"changes.csv: line 2: {message}"):
        changed(tmp_path, row)


def test_a_misspelt_column_does_not_block_every_sense(tmp_path):
    with pytest.raises(S3casError, match="needs one each of action, name and concept"):
        changed(tmp_path, "block,MS,2", header="action,name,concpet\n")


NOTE = "She was seen in ED for chest pain. Started on lisinopril 5 MG daily."


def mapped(**options):
    return covered(s3cas.load(**options)(NOTE), "Mapping")


def test_groups_filter_after_the_sense_is_chosen(command, tmp_path):
    rivals = {concept.types[0] for concept, _ in s3cas.Vocabulary.open().lookup("MG")}
    assert rivals > {"dsyn"}
    expected = ["chest", "chest pain", "lisinopril"]
    assert mapped(settings={"s3.groups": "DISO,CHEM,PROC,ANAT"}) == expected
    command("vocabulary", "build", "starter", "-o", "v", "--group", "DISO,CHEM,PROC,ANAT")
    assert mapped(vocabulary=tmp_path / "v") == expected
    assert mapped(vocabulary=tmp_path / "v", settings={"s3.groups": ["sosy"]}) == ["chest pain"]


def test_a_term_that_is_filtered_out_is_not_shown_as_undecided():
    cas = s3cas.load(settings={"s3.groups": "CHEM"})(NOTE)
    assert "chest pain" in covered(cas, "Term")
    assert [entry.mention.get_covered_text() for entry in entries(cas)] == ["lisinopril"]


def test_a_vocabulary_hands_its_groups_on(tmp_path):
    s3cas.build_vocabulary(write(tmp_path / "terms.csv", TERMS), tmp_path / "v", types="DISO")
    s3cas.build_vocabulary(tmp_path / "v", tmp_path / "w")
    cas = s3cas.load(vocabulary=tmp_path / "w")("Lasix for a cold sore.")
    assert covered(cas, "Mapping") == ["cold sore"]


def test_a_saved_value_set_is_a_filter(command, tmp_path):
    saved = write(tmp_path / "set.tsv", command("vocabulary", "expand", "lisinopril").stdout)
    assert mapped(settings={"s3.value_set": saved}) == ["lisinopril"]
    both = {"s3.value_set": saved, "s3.groups": "DISO"}
    assert mapped(settings=both) == ["chest pain", "lisinopril"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("name,code\nx,1", "needs the column id"), ("id,name\nX:1,x", "no member is in")],
)
def test_a_value_set_that_would_select_nothing_is_refused(tmp_path, content, message):
    with pytest.raises(S3casError, match=message):
        mapped(settings={"s3.value_set": write(tmp_path / "set.csv", content)})
