"""`--format omop`, and the options of writers. Every concept id here is invented."""

import csv
import gzip

import pytest
from exports import annotated
from hypothesis import given
from hypothesis import strategies as st
from support import read_csv, write

import s3cas
from s3cas.writers.omop import OmopWriter

# NOTE_NLP as OMOP CDM 5.4 defines it: each column, its type, and whether it is required.
SPECIFICATION = {
    "note_nlp_id": (int, True),
    "note_id": (int, True),
    "section_concept_id": (int, False),
    "snippet": (250, False),
    "offset": (50, False),
    "lexical_variant": (250, True),
    "note_nlp_concept_id": (int, False),
    "note_nlp_source_concept_id": (int, False),
    "nlp_system": (250, False),
    "nlp_date": (10, True),
    "nlp_datetime": (19, False),
    "term_exists": (1, False),
    "term_temporal": (50, False),
    "term_modifiers": (2000, False),
}
CONCEPTS = """concept_id|concept_name|vocabulary_id|standard_concept|concept_code
11|"a stray quote|MeSH||D-gout
12|gout|SNOMED|S|555
13|two things|MeSH||D-lupus
14|no longer mapped|MeSH||D-rash
15|same code, other vocabulary|ICD10CM||D-cough
16|asthma|SNOMED|S|777
17|history|LOINC|S|11348-0
18|pain|HPO||HP_0000001
31|heart failure|SNOMED|S|84114007
32|heart failure, unspecified|ICD10CM||I50.9
33|amlodipine|RxNorm|S|17767
34|atorvastatin|RxNorm|S|83367
35|atorvastatin 40 MG Oral Tablet|RxNorm|S|617311
36|creatinine|LOINC|S|2160-0
"""
RELATIONSHIPS = """concept_id_1|concept_id_2|relationship_id|invalid_reason
11|12|Maps to|
11|99|Maps to value|
12|11|Mapped from|
13|21|Maps to|
13|22|Maps to|
14|23|Maps to|D
15|24|Maps to|
18|25|Maps to|
32|31|Maps to|
"""


def athena(folder, save=lambda text: text.replace("|", "\t"), suffix=".csv"):
    write(folder / f"CONCEPT{suffix}", save(CONCEPTS))
    write(folder / f"CONCEPT_RELATIONSHIP{suffix}", save(RELATIONSHIPS))
    return folder


def export(folder, *cases, **options):
    """The rows, checked against the specification."""
    writer = OmopWriter(folder, (), OmopWriter.Options(**options))
    for number, cas in enumerate(cases):
        writer.write(None, writer.render(cas, f"note{number}"))
    writer.close()
    rows = read_csv(folder / "note_nlp.csv")
    for row in rows:
        assert list(row) == list(SPECIFICATION)
        for name, (kind, required) in SPECIFICATION.items():
            assert row[name] or not required
            assert 0 <= int(row[name]) < 2**31 if kind is int else len(row[name]) <= kind
    assert len({row["note_nlp_id"] for row in rows}) == len(rows)
    return rows


def concept_ids(rows):
    ids = ("note_nlp_source_concept_id", "note_nlp_concept_id")
    return [(row["lexical_variant"], *(int(row[name]) for name in ids)) for row in rows]


def test_the_assertion(tmp_path):
    rows = {row["lexical_variant"]: row for row in export(tmp_path, annotated())}
    assert {word: (row["term_exists"], row["term_temporal"]) for word, row in rows.items()} == {
        "Pain": ("", ""),
        "asthma": ("Y", "present"),
        "gout": ("N", "present"),
        "lupus": ("N", "present"),
        "anemia": ("Y", "past"),
        "rash": ("N", "present"),
        "cough": ("N", "present"),
    }
    gout, pain = (
        dict(pair.split("=") for pair in rows[word]["term_modifiers"].split(";"))
        for word in ("gout", "Pain")
    )
    assert (gout["negation"], gout["cue"], gout["code"]) == ("true", "no never", "D-gout")
    assert pain["assessed"] == "false" and not {"negation", "cui"} & pain.keys()
    assert (rows["gout"]["offset"], rows["gout"]["note_id"]) == ("25", "7")
    assert {ids[1:] for ids in concept_ids(rows.values())} == {(0, 0)}


@pytest.mark.parametrize(
    "saved",
    [
        {},
        {"save": lambda t: t.replace("|", "\t").replace("\n", "\r\n\r\n").encode("utf-8-sig")},
        {"save": lambda t: gzip.compress(t.replace("|", "\t").encode()), "suffix": ".CSV.gz"},
        {"save": lambda t: '"' + t.replace('"', "").replace("|", '","').replace("\n", '"\n"')[:-1]},
    ],
)
def test_standard_concepts(tmp_path, saved):
    rows = export(tmp_path, annotated(), athena=athena(tmp_path / "athena", **saved))
    assert concept_ids(rows) == [
        ("Pain", 0, 0),
        ("asthma", 0, 0),
        ("gout", 11, 12),
        ("lupus", 13, 21),
        ("lupus", 13, 22),
        ("anemia", 0, 0),
        ("rash", 14, 0),
        ("cough", 0, 0),
    ]
    assert [row["lexical_variant"] for row in rows if row["section_concept_id"] == "17"] == [
        "anemia"
    ]


def test_standard_codes_need_no_umls(tmp_path, caplog):
    mentions = {
        "Pain": {"conceptId": "OMOP:16", "codingScheme": "OMOP"},
        "asthma": {"conceptId": "C0000001", "codingScheme": "UMLS", "codes": ["ICD10CM:I50.9"]},
        "gout": {"codes": ["ICD10CM:I50.9", "SNOMEDCT_US:84114007"]},
        "lupus": {"codes": ["RXNORM:17767", "RXNORM:83367"]},
        "anemia": {"conceptId": "RXNORM:617311", "codes": ["RXNORM:83367"]},
        "rash": {"codes": ["SNOMEDCT_US:84114007", "LOINC:2160-0"]},
    }
    rows = export(tmp_path, annotated(mentions=mentions), athena=athena(tmp_path / "athena"))
    assert concept_ids(rows) == [
        ("Pain", 16, 16),
        ("asthma", 32, 31),
        ("gout", 31, 31),
        ("lupus", 0, 33),
        ("lupus", 0, 34),
        ("anemia", 35, 35),
        ("rash", 36, 36),
    ]
    assert not caplog.text


def test_a_run_without_athena_says_once_that_the_ids_are_0(command, tmp_path):
    write(tmp_path / "t.csv", "id,text\n1,Gout.\n2,Asthma.\n3,Fever.")
    done = command("run", "t.csv", "-o", "out", "--format", "omop", "-j", "2")
    assert done.stderr.count("every concept id is 0") == 1


def test_cuis_and_prefixed_ids(tmp_path, caplog):
    names = [("MSH", "D-rash", "N"), ("SNOMEDCT_US", "555", "O"), ("SNOMEDCT_US", "777", "N")]
    lines = (
        f"C0000001|ENG|P|L|PF|S|Y|A||||{s}|PT|{code}|x|0|{gone}||\n" for s, code, gone in names
    )
    umls = write(tmp_path / "umls" / "MRCONSO.RRF", "".join(lines)).parent
    mentions = {
        "asthma": {"conceptId": "C0000001", "cui": "C0000001", "codingScheme": "UMLS"},
        "Pain": {"conceptId": "HP:0000001", "codingScheme": "HP"},
        "gout": {"conceptId": "SNOMED:555", "codingScheme": "SITE"},
    }
    cas, folder = annotated(mentions=mentions), athena(tmp_path / "athena")
    rows = export(tmp_path, cas, athena=folder, umls=umls)
    assert concept_ids(rows) == [("Pain", 18, 25), ("asthma", 16, 16), ("gout", 12, 12)]
    assert ("asthma", 0, 0) in concept_ids(export(tmp_path, cas, athena=folder))
    assert "1 of 3 concepts" in caplog.text and "umls=FOLDER" in caplog.text


@given(*[st.text("=+-@ \t\r\n'\"a🙂,;", max_size=300)] * 2)
def test_no_cell_is_a_formula_or_too_long(tmp_path, before, term):
    word = f"{term}!"
    cas = annotated(before + word + before, {word: {"name": word * 9}}, id=f"={term}")
    [row] = export(tmp_path, cas)
    for cell in [*row.values(), *read_csv(tmp_path / "renumbered_notes.csv")[0].values()]:
        assert not cell.lstrip().startswith(tuple("=+-@")) and not cell.startswith(("\t", "\r"))
    for separator in ";\t":  # As a spreadsheet reads it where the comma is a decimal sign.
        with (tmp_path / "note_nlp.csv").open(encoding="utf-8", newline="") as stream:
            cells = [cell for line in csv.reader(stream, delimiter=separator) for cell in line]
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


def gout(*ids):
    return [annotated("gout", {"gout": {}}, id) for id in ids]


def test_no_two_notes_share_an_id_and_each_fits_an_integer(tmp_path):
    rows = export(tmp_path, *gout("007", "7", "7", "2147483647", "2147483648", "9" * 30))
    ids = [row["note_id"] for row in rows]
    assert len(set(ids)) == 6 and (ids[1], ids[3]) == ("7", "2147483647")
    listed = [row["document_id"] for row in read_csv(tmp_path / "renumbered_notes.csv")]
    assert listed == ["007", "7", "2147483648", "9" * 30]


@pytest.mark.parametrize("first_id", [1, 147_483_645, 2_000_000_000])
def test_an_appended_table_reuses_no_made_up_id(tmp_path, pipeline, first_id):
    rows = []
    for batch in "ab":
        notes = write(tmp_path / "t.csv", f"id,text\n{batch}1,gout\n{batch}2,\n{batch}3,gout")
        options = {"first_id": first_id + len(rows)}
        s3cas.run(notes, tmp_path / batch, pipeline, format="omop", options=options)
        rows += read_csv(tmp_path / batch / "note_nlp.csv")
    ids = {int(row["note_id"]) for row in rows}
    assert len(ids) == len(rows) == 4 and all(abs(each) < 2**31 for each in ids)


def test_larger_numbers_need_bigint(tmp_path, pipeline):
    notes = write(tmp_path / "t.csv", "id,text\n5000000000,Gout and asthma.")
    options = {"first_id": 2**31 - 1}
    with pytest.raises(s3cas.S3casError, match="ids=bigint"):
        s3cas.run(notes, tmp_path / "out", pipeline, format="omop", options=options)
    assert not list(tmp_path.glob("out/*.csv"))
    s3cas.run(notes, tmp_path / "out", pipeline, format="omop", options=options | {"ids": "bigint"})
    last = read_csv(tmp_path / "out" / "note_nlp.csv")[-1]
    assert (last["note_nlp_id"], last["note_id"]) == ("2147483648", "5000000000")


def test_notes_without_a_number_get_one_that_is_free(tmp_path):
    ids = ["n1", "2000000001", "12", "n2"]
    rows = export(tmp_path, *(annotated("gout", {"gout": {}}, id) for id in ids))
    assert [row["note_id"] for row in rows] == ["2000000002", "2000000001", "12", "2000000003"]
    listed = read_csv(tmp_path / "renumbered_notes.csv")
    assert {row["document_id"]: row["note_id"][-1] for row in listed} == {"n1": "2", "n2": "3"}
    export(tmp_path, annotated())
    assert not (tmp_path / "renumbered_notes.csv").exists()


def test_parquet_holds_what_csv_holds(command, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    write(tmp_path / "t.csv", "note_id,note_text\n5,Has gout.\n6,\n8,= asthma")
    run = ("run", "t.csv", "-o", "out", "--format", "omop", "--option", "first_id=100")
    command(*run)
    command(*run, "--option", "file=parquet", "-j", 2)
    typed = parquet.read_table(tmp_path / "out" / "note_nlp.parquet").to_pylist()
    assert [(row["note_nlp_id"], row["note_id"]) for row in typed] == [(100, 5), (101, 8)]
    twins = read_csv(tmp_path / "out" / "note_nlp.csv")
    assert (typed[1].pop("snippet"), twins[1]["snippet"]) == ("= asthma", "'= asthma")
    for row, twin in zip(typed, twins, strict=True):
        assert row.pop("nlp_datetime").date() == row.pop("nlp_date")
        assert all(twin[name] == ("" if v is None else str(v)) for name, v in row.items())


def test_no_terms_give_a_header(tmp_path):
    assert export(tmp_path, annotated("", {})) == []
    assert (tmp_path / "note_nlp.csv").read_text().strip() == ",".join(SPECIFICATION)


@pytest.mark.parametrize(
    ("format", "options", "cause"),
    [
        ("omop", {"atena": "x"}, "Did you mean 'athena'"),
        ("omop", {"file": "xlsx"}, "file must be csv or parquet"),
        ("omop", {"first_id": "-1"}, "first_id must be a whole number from 0"),
        ("omop", {"first_id": 2**31}, "ids=bigint"),
        ("omop", {"athena": "nowhere"}, "name the unzipped download"),
        ("omop", {"athena": "damaged"}, "has no column concept_code"),
        ("omop", {"athena": "athena", "umls": "athena"}, "no MRCONSO.RRF"),
        ("omop", {"umls": "athena"}, "together with 'athena'"),
        ("xmi", {"file": "csv"}, "format xmi: unknown option 'file'"),
    ],
)
def test_bad_options_are_refused_first(tmp_path, monkeypatch, pipeline, format, options, cause):
    monkeypatch.chdir(tmp_path)
    athena(tmp_path / "athena")
    athena(tmp_path / "damaged", lambda text: text.replace("concept_code", "other"))
    with pytest.raises(s3cas.S3casError, match=cause):
        s3cas.run(
            write(tmp_path / "a.txt", "gout"), "out", pipeline, format=format, options=options
        )
    assert not list(tmp_path.glob("out/*"))


def test_shards_give_out_different_numbers(command, tmp_path):
    write(tmp_path / "t.csv", "id,text\n" + "".join(f"n{n},Gout and asthma.\n" for n in range(12)))
    for shard in ("1/3", "2/3", "3/3"):
        command("run", "t.csv", "-o", "out", "--format", "omop", "--shard", shard)
    rows = [row for path in tmp_path.glob("out/*/note_nlp.csv") for row in read_csv(path)]
    assert len({row["note_nlp_id"] for row in rows}) == len(rows) == 24
    assert len({row["note_id"] for row in rows}) == 12


def test_a_resolved_problem_existed_and_a_chronic_one_is_present(tmp_path):
    given = {
        "asthma": {"assessed": True, "historical": True, "status": "present"},
        "rash": {"assessed": True, "historical": True, "status": "past"},
        "gout": {"assessed": True, "status": "hypothetical"},
    }
    rows = export(tmp_path, annotated(mentions=given))
    said = [(row["term_exists"], row["term_temporal"]) for row in rows]
    assert said == [("Y", "present"), ("N", "present"), ("Y", "past")]
