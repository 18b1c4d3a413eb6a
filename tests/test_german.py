import pytest
from markup import unmark
from support import read_csv, write

import s3cas

NAMES = """id\tname\ttypes
pancreatitis\tAkute Pankreatitis\tdsyn
headache\tKopfschmerzen\tsosy
infarct\tMyokardinfarkt\tdsyn
edema\tOedem\tsosy
ulcer\tGeschwür\tdsyn
cancer\tKarzinom\tneop
thrombus\tThrombus\tpatf
liver\tLeber\tbpoc
compound\tMIT\torch
article\tdie\tqlco
crab\tKrebs\teuka
tumour\tKrebs\tneop
"""


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("german")
    s3cas.build_vocabulary([write(folder / "names.tsv", NAMES)], folder / "vocabulary")
    return folder / "vocabulary"


@pytest.fixture(scope="module")
def german(vocabulary):
    return s3cas.load("clinical-de", vocabulary=vocabulary)


@pytest.mark.parametrize(
    "case",
    [
        "Bei {akuter Pankreatitis=pancreatitis} und {Kopfschmerz=headache}.",
        "Folge des {Myokardinfarktes=infarct}, mit {Ödemen=edema} und {Geschwueren=ulcer}.",
        "Ein {Carcinom=cancer} und zwei {Thromben=thrombus}.",
        "Die {Leber=liver} und das Leben mit {MIT=compound}.",
        "AUFNAHME MIT SCHMERZEN. Akute\n\nPankreatitis.",
    ],
)
def test_names_are_found_in_any_form(german, case):
    text, expected = unmark(case)
    found = s3cas.select(german(text), "Mapping")
    assert [(each.begin, each.end, each.conceptId) for each in found] == expected


def test_rivals_are_decided_and_assessed(command, tmp_path, vocabulary):
    write(tmp_path / "brief.txt", "Familienanamnese: kein Krebs.")
    arguments = "-p", "clinical-de", "--vocabulary", vocabulary, "--format", "csv"
    command("run", "brief.txt", "-o", "out", *arguments)
    [row] = read_csv(tmp_path / "out" / "mappings.csv")
    assert (row["negated"].lower(), row["experiencer"]) == ("true", "family")
    assert float(row["confidence"]) < 1


def test_without_a_vocabulary_it_says_so_once_and_does_the_rest(command, tmp_path):
    for name in "abc":
        write(tmp_path / "notes" / f"{name}.txt", "Diagnosen: Z.n. Sturz. Kein Fieber.")
    done = command("run", "notes", "-o", "out", "-p", "clinical-de", "-j", 2)
    assert len(done.stderr.splitlines()) == 1 and "no German vocabulary" in done.stderr
    cas = next(iter(s3cas.read(tmp_path / "out"))).to_cas()
    counts = [len(s3cas.select(cas, name)) for name in ("Sentence", "Section", "Mapping")]
    assert counts == [2, 1, 0]
