import json
import os
import shutil
import zipfile

import cassis
import pytest
from review_fixtures import contents, reviewed, small_pipeline, vocabulary
from review_steps import NOTE, TOOLS, answer_all, asked, export, table
from review_tools import Ehost, Inception
from support import write

import s3cas
from s3cas.review.agreement import kappa


@pytest.mark.parametrize("tool", TOOLS)
def test_the_whole_loop(command, tmp_path, tool):
    table(tmp_path / "notes.csv", [("a", "clinic", NOTE, "PATIENT-7")])
    words = ("--vocabulary", vocabulary())
    arguments = ("-o", "review", "--tool", tool, "--reviewers", "ana,ben", "--margin", "0.01")
    command("review", "export", "notes.csv", *arguments, *words)
    review, open_ = tmp_path / "review", TOOLS[tool]
    for name, sense in (("ana", "mitral stenosis"), ("ben", "multiple sclerosis")):
        editor = answer_all(open_(review / "reviewers" / name, "a"), cold="common cold", MS=sense)
        editor.choose("cough", "None")
        editor.move("pain", "chest pain")
        editor.choose("chest pain", "X:chest-pain")
        editor.delete("rash")
        if name == "ana":
            editor.add("Podagra", **{"comment" if tool == "ehost" else "choice": "C0018099"})
        editor.save()

    report = json.loads(command("review", "agreement", "review", "--json").stdout)
    assert report["reviewers"]["ana"] == {
        "answered": 6,
        "none": 1,
        "moved": 1,
        "deleted": 1,
        "added": 1,
    }
    overall = report["pairs"][0]
    assert (overall["agreement"], overall["type_agreement"]) == (5 / 7, 6 / 7)
    assert overall["kappa"] == pytest.approx((5 / 7 - 6 / 49) / (1 - 6 / 49))
    assert "0.714" in command("review", "agreement", "review").stdout

    assert "2 conflicts written" in command("review", "conflicts", "review").stdout
    editor = open_(review / "conflicts" / "round-1", "a")
    assert editor.find("Podagra").values["answers"] == "ana: 1; ben: not a term"
    answer_all(editor, MS="mitral stenosis").save()
    assert "no new conflicts" in command("review", "conflicts", "review").stdout

    assert (
        "2 adjudicated, 0 in conflict" in command("review", "gold", "review", "-o", "gold").stdout
    )
    assert [row[1:] for row in reviewed(tmp_path / "gold")] == [
        ("cold", "X:cold", "dsyn"),
        ("fever", "X:fever", "sosy"),
        ("MS", "X:stenosis", "dsyn"),
        ("chest pain", "X:chest-pain", "sosy"),
        ("cough", None, None),
        ("Podagra", "C0018099", "dsyn"),
    ]
    [gold] = s3cas.read(tmp_path / "gold")
    assert gold.to_cas().sofa_string == NOTE
    assert not any(
        b"PATIENT-7" in c for c in (contents(review) | contents(gold.path.parent)).values()
    )

    scores = json.loads(command("evaluate", "senses", "gold", "--json", *words).stdout)
    assert (scores["gold_mentions"], scores["no_candidate_fits"]) == (6, 1)
    assert scores["intervals"]["accuracy"]["value"] == scores["ambiguous"]["accuracy"]
    command("train", "schema", "notes.csv", "--reviewed", "gold", "-o", "schema", *words)


@pytest.mark.parametrize("sense", ["mitral stenosis", "multiple sclerosis"])
def test_a_schema_learns_what_the_reviewers_chose(tmp_path, sense):
    rows = [(f"n{n}", "", f"Day {n}: known MS. Fever and cough.", "") for n in range(20)]
    review = export(tmp_path, rows, ambiguous=True, size=20, reviewers=["ana"])
    for name, *_ in rows:
        answer_all(Ehost(review / "reviewers" / "ana", name), MS=sense).save()
    s3cas.write_gold(review, tmp_path / "gold")
    s3cas.train_schema([], tmp_path / "s", vocabulary=vocabulary(), reviewed=tmp_path / "gold")
    taught = s3cas.load(vocabulary=vocabulary(), schema=tmp_path / "s")
    assert s3cas.select(taught("Has MS."), "Mapping")[0].name == sense


def test_kappa():
    pairs = [(1, 1)] * 20 + [(1, 0)] * 5 + [(0, 1)] * 10 + [(0, 0)] * 15
    assert kappa(pairs, 0.7) == pytest.approx(0.4)
    assert kappa([(1, 1)], 1.0) is None


def test_a_second_review_keeps_the_gold_and_asks_about_the_rest(tmp_path):
    review = export(tmp_path, ambiguous=True, reviewers=["ana"])
    answer_all(Ehost(review / "reviewers" / "ana", "a")).save()
    s3cas.write_gold(review, tmp_path / "gold")
    s3cas.export_review(tmp_path / "gold", tmp_path / "next", small_pipeline(), reviewers=["ana"])
    assert [words for _, words in asked(tmp_path / "next")] == ["fever", "pain", "cough", "rash"]
    answer_all(Ehost(tmp_path / "next" / "reviewers" / "ana", "a")).save()
    s3cas.write_gold(tmp_path / "next", tmp_path / "all")
    assert len(reviewed(tmp_path / "all")) == 6


@pytest.mark.parametrize("tool", TOOLS)
def test_patient_data_in_xmi_reaches_no_export(tmp_path, tool):
    foreign = cassis.TypeSystem()
    foreign.create_feature(foreign.create_type("x.Patient"), "number", "uima.cas.String")
    types = write(tmp_path / "in" / "TypeSystem.xml", foreign.to_xml())
    cas = s3cas.Document(NOTE, columns={"mrn": "PATIENT-7"}).to_cas(types)
    s3cas.annotate(cas, "x.Patient", [0], [1], number=["PATIENT-7"])
    cas.create_view("header").sofa_string = "PATIENT-7"
    write(tmp_path / "in" / "a.xmi", s3cas.to_xmi(cas))
    s3cas.export_review(tmp_path / "in", tmp_path / "out" / "r", small_pipeline(), tool=tool)
    for format in (tool, "html"):
        summary = s3cas.run(
            types.parent, tmp_path / "out" / format, small_pipeline(), format=format
        )
        assert summary.mappings == 6
    assert not any(b"PATIENT-7" in content for content in contents(tmp_path / "out").values())


def test_exporting_again_replaces_nobodys_work(tmp_path):
    review = export(tmp_path)
    answer_all(Ehost(review / "reviewers" / "ana", "a")).save()
    before = contents(review)
    export(tmp_path, reviewers=["ana", "ben", "cy"])
    del before[review / "review.json"]  # It now names cy too.
    assert before.items() < contents(review).items()
    with pytest.raises(s3cas.S3casError, match="another sample"):
        export(tmp_path, size=1)
    assert before.items() < contents(review).items()


@pytest.mark.parametrize("copy", ["ana - Copy", "ana (1)", "ana_backup", "ana2"])
def test_a_copied_desk_is_no_second_reviewer(tmp_path, caplog, copy):
    review = export(tmp_path, reviewers=["ana"])
    answer_all(Ehost(review / "reviewers" / "ana", "a")).save()
    shutil.copytree(review / "reviewers" / "ana", review / "reviewers" / copy)
    report = s3cas.review_agreement(review)
    assert (list(report["reviewers"]), report["pairs"]) == (["ana"], [])
    assert f"{copy}: passed over" in caplog.text


def test_a_review_that_lists_no_reviewers_keeps_its_desks(tmp_path):
    review = export(tmp_path)
    record = json.loads((review / "review.json").read_bytes())
    del record["reviewers"]
    write(review / "review.json", json.dumps(record))
    shutil.copytree(review / "reviewers" / "ana", review / "reviewers" / "ana - Copy")
    assert list(s3cas.review_agreement(review)["reviewers"]) == ["ana", "ben"]
    export(tmp_path, reviewers=["cy"])
    assert list(s3cas.review_agreement(review)["reviewers"]) == ["ana", "ben", "cy"]


def answered(folder, **choices):
    folder.mkdir(exist_ok=True)
    review = export(folder, reviewers=["ana"])
    answer_all(Ehost(review / "reviewers" / "ana", "a"), **choices).save()
    return review


def test_gold_is_replaced_only_by_its_own_review_or_without_loss(tmp_path):
    gold = tmp_path / "gold"
    for choice in "12":
        s3cas.write_gold(answered(tmp_path / "first", MS=choice), gold)
    before = contents(gold)
    with pytest.raises(s3cas.S3casError, match="1 reviewed Mapping that this review did not"):
        s3cas.write_gold(answered(tmp_path / "second", MS="1"), gold)
    with pytest.raises(s3cas.S3casError, match="holds reviewed Mappings"):
        s3cas.run(tmp_path / "first" / "notes.csv", gold, small_pipeline())
    assert contents(gold) == before
    assert s3cas.write_gold(answered(tmp_path / "second", MS="2"), gold)["mappings"] == 6


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions")
@pytest.mark.parametrize("tool", TOOLS)
def test_a_review_and_its_gold_are_as_private_as_the_notes(tmp_path, tool):
    (notes := write(tmp_path / "a.txt", NOTE)).chmod(0o600)
    review = tmp_path / "out" / "review"
    s3cas.export_review(notes, review, small_pipeline(), reviewers=["ana", "ben"], tool=tool)
    for name, choice in (("ana", "1"), ("ben", "2")):
        saved = answer_all(TOOLS[tool](review / "reviewers" / name, "a"), MS=choice).save()
        if saved:
            saved.chmod(0o600)
    s3cas.export_conflicts(review)
    s3cas.write_gold(review, tmp_path / "out" / "gold")
    assert not [path for path in (tmp_path / "out").rglob("*") if path.stat().st_mode & 0o077]


def test_later_conflicts_get_a_new_round(tmp_path):
    review = export(tmp_path)
    answer_all(Ehost(review / "reviewers" / "ana", "a")).save()
    for number, words in enumerate(("fever", "cough"), 1):
        editor = Ehost(review / "reviewers" / "ben", "a")
        editor.find(words).label = "None"
        editor.save()
        assert s3cas.export_conflicts(review)["exported"] == 1
        judge = Ehost(review / "conflicts" / f"round-{number}", "a")
        judge.delete(words) if number == 1 else judge.choose(words, "1")
        judge.save()
    s3cas.write_gold(review, tmp_path / "gold")
    assert reviewed(tmp_path / "gold") == [("a", "cough", "X:cough", "sosy")]
    shutil.rmtree(review / "conflicts" / "round-1")
    assert s3cas.export_conflicts(review)["exported"] == 1


def test_only_what_everybody_answered_is_gold_unless_asked(tmp_path):
    review = export(tmp_path)
    answer_all(Ehost(review / "reviewers" / "ana", "a")).save()
    with pytest.raises(s3cas.S3casError, match="6 terms wait"):
        s3cas.write_gold(review, tmp_path / "gold")
    assert s3cas.write_gold(review, tmp_path / "gold", min_reviewers=1)["mappings"] == 6
    with pytest.raises(s3cas.S3casError, match="part of the review"):
        s3cas.write_gold(review, review / "source", min_reviewers=1)


def test_gold_has_the_standard_codes_of_the_run(tmp_path):
    notes = table(tmp_path / "notes.csv", [("a", "clinic", "Has hypertension.", "7")])
    s3cas.export_review(notes, tmp_path / "review", s3cas.load(), reviewers=["ana"])
    answer_all(Ehost(tmp_path / "review" / "reviewers" / "ana", "a")).save()
    s3cas.write_gold(tmp_path / "review", tmp_path / "gold", min_reviewers=1)
    [document] = s3cas.read(tmp_path / "gold")
    [row] = s3cas.mapping_rows(document.to_cas())
    assert (row["method"], row["icd10cm"]) == ("reviewed", "I10")


def test_concepts_of_one_type_can_count_as_that_type(tmp_path):
    review = export(tmp_path, ambiguous=True)
    for name, choice in (("ana", "1"), ("ben", "2")):
        answer_all(Ehost(review / "reviewers" / name, "a"), MS=choice, cold=choice).save()
    assert s3cas.write_gold(review, tmp_path / "gold", by_type=True)["conflicts"] == 1
    assert reviewed(tmp_path / "gold") == [("a", "MS", None, "dsyn")]


def test_a_span_made_anew_is_the_same_term_and_tools_can_be_mixed(tmp_path):
    export(tmp_path, reviewers=["ana"])
    review = export(tmp_path, reviewers=["ben"], tool="inception")
    ana = answer_all(Ehost(review / "reviewers" / "ana", "a"))
    ana.move("pain", " chest pain")
    ben = answer_all(Inception(review / "reviewers" / "ben", "a"))
    ben.delete("pain")
    ben.add("chest pain", choice="1")
    ana.save(), ben.save()
    assert s3cas.review_agreement(review)["agreed"] == 6


@pytest.mark.parametrize(
    ("old", "new", "message", "waiting"),
    [
        ('value="None"', 'value="9"', "not one of its 1 rivals", 1),
        ('value="None"', 'value="Mrs Smith"', "not one of its 1 rivals", 1),
        (">fever<", ">Smith<", "-Dfile.encoding=UTF-8", 1),
        ('end="35"', 'end="9999"', "outside the note", 1),
        ('end="35"', 'end="x"', "not a number", 1),
        ("</annotations>", "", "malformed or cut short", 6),
        ("<annotations>", '<!DOCTYPE a [<!ENTITY e "e">]><annotations>', "DOCTYPE", 6),
    ],
)
def test_a_bad_answer_is_named_and_is_no_deletion(tmp_path, old, new, message, waiting):
    review = export(tmp_path, reviewers=["ana"])
    editor = answer_all(Ehost(review / "reviewers" / "ana", "a"), fever="None")
    editor.save()
    write(editor.path, editor.path.read_text(encoding="utf-8").replace(old, new))
    report = s3cas.review_agreement(review)
    [problem] = report["problems"]
    assert message in problem and editor.path.name in problem and "Smith" not in problem
    assert (report["waiting"], report["reviewers"]["ana"]["deleted"]) == (waiting, 0)


@pytest.mark.filterwarnings("ignore:Type with name")
def test_a_document_uploaded_before_its_layer_is_no_deletion(tmp_path):
    review = export(tmp_path, reviewers=["ana"], tool="inception")
    Inception(review / "reviewers" / "ana", "a", layers=False).save()
    write(review / "reviewers" / "ana" / "returned" / "cut.zip", b"PK\3\4")
    report = s3cas.review_agreement(review)
    assert "import layers.xml first" in report["problems"][0] and "damaged" in report["problems"][1]
    assert report["waiting"] == 6


def test_a_project_export_is_shared_out_by_user(tmp_path):
    review = export(tmp_path, tool="inception", reviewers=["ana", "ben", "cy"])
    with zipfile.ZipFile(tmp_path / "project.zip", "w") as project:
        project.writestr("exportedproject.json", "{}")
        project.write(review / "reviewers" / "ana" / "upload" / "a.xmi", "source/a.xmi")
        for name, choice in (("ana", "1"), ("ben", "2")):
            saved = answer_all(Inception(review / "reviewers" / name, "a"), MS=choice).save()
            project.write(saved, f"annotation/a.xmi/{name}.zip")
            saved.unlink()
    for desk in (review / "reviewers").iterdir():
        shutil.copy(tmp_path / "project.zip", desk / "returned")
    report = s3cas.review_agreement(review)
    assert [each["answered"] for each in report["reviewers"].values()] == [6, 6, 0]
    assert report["conflicts"] == 1 and "work of ana, ben only" in report["problems"][0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["export", "a.txt", "-o", "."], "something other than a review"),
        (["export", "a.txt", "-o", "r", "--margin", "3"], "between 0 and 1"),
        (["export", "a.txt", "-o", "r", "--reviewers", "../x"], "cannot name a reviewer"),
        (["export", "a.txt", "-o", "r"], "no term to review"),
        (["agreement", "."], "has no review.json"),
    ],
)
def test_a_wrong_command_writes_nothing(command, tmp_path, arguments, message):
    note = write(tmp_path / "a.txt", "...")
    assert message in command("review", *arguments, status=2).stderr
    assert list(tmp_path.iterdir()) == [note]


@pytest.mark.parametrize("tool", TOOLS)
def test_statuses_are_reviewed_too(command, tmp_path, tool):
    review = export(tmp_path, tool=tool, margin=0.01)
    answers = {
        "ana": {"fever": "present", "cough": "past", "rash": "absent"},
        "ben": {"fever": "Present ", "cough": "absent"},
    }
    for name, statuses in answers.items():
        editor = answer_all(TOOLS[tool](review / "reviewers" / name, "a"))
        for words, status in statuses.items():
            editor.find(words).values["chosenStatus"] = status
        editor.save()
    assert s3cas.review_agreement(review)["pairs"][0]["status_agreement"] == 0.5
    assert s3cas.export_conflicts(review)["exported"] == 1
    editor = answer_all(TOOLS[tool](review / "conflicts" / "round-1", "a"))
    assert editor.find("cough").values["answers"] == "ana: 1, past; ben: 1, absent"
    editor.find("cough").values["chosenStatus"] = "past"
    editor.save()
    s3cas.write_gold(review, tmp_path / "gold")

    [gold] = s3cas.read(tmp_path / "gold")
    given = {m.get_covered_text(): m.status for m in s3cas.select(gold.to_cas(), "Mapping")}
    assert (given["fever"], given["cough"], given["rash"]) == ("present", "past", None)
    report = json.loads(command("evaluate", "assertion", "gold", "--json").stdout)
    assert (report["mentions"], report["accuracy"], report["flags"]) == (2, 0.5, {})


@pytest.mark.parametrize(
    ("values", "problem"),
    [
        ({"choice": "1", "chosenStatus": "gone"}, "is none of present, past"),
        ({"chosenStatus": "past"}, "has a status but no choice"),
    ],
)
def test_a_status_that_cannot_be_used_is_reported(tmp_path, values, problem):
    review = export(tmp_path, margin=0.01)
    editor = Ehost(review / "reviewers" / "ana", "a")
    editor.find("fever").values.update(values)
    editor.save()
    [reported] = s3cas.review_agreement(review)["problems"]
    assert problem in reported
