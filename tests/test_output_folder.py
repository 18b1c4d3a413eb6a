"""What a run does to a folder that already holds something, and who may read the result."""

import os
import shutil
import stat
import tarfile

import pytest
from review_fixtures import small_pipeline
from support import files, read_csv, write
from test_interruptions import cut_short

import s3cas
from s3cas.framework.typesystem import SHIPPED_FILE

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions")
FORMATS = ["xmi", "json", "csv", "jsonl", "omop", "tar", "html", "brat", "ehost", "inception"]


def run(inputs, output, **options):
    return s3cas.run(inputs, output, small_pipeline(), **options)


def notes(folder, *names):
    for name in names:
        write(folder / f"{name}.txt", "Has fever.")
    return folder


def gold(folder, name="a"):
    cas = s3cas.Document("Has fever.", name).to_cas()
    s3cas.annotate(cas, "Mapping", [4], [9], conceptId=["X:mine"], method=["reviewed"])
    write(folder / "TypeSystem.xml", SHIPPED_FILE.read_bytes())
    write(folder / f"{name}.xmi", s3cas.to_xmi(cas))
    return folder


@pytest.mark.parametrize("format", ["xmi", "json", "html", "brat", "ehost", "inception"])
def test_results_of_removed_and_failing_notes_go_and_those_of_other_inputs_stay(tmp_path, format):
    mine, out = notes(tmp_path / "in", "kept", "roe/gone", "failing"), tmp_path / "out"
    run(notes(tmp_path / "other", "foreign"), out, format=format)
    run(mine, out, format=format)
    shutil.rmtree(mine / "roe")
    write(mine / "failing.txt", "%PDF-1.4")
    summary = run(mine, out, format=format)
    assert (summary.documents, summary.removed) == (1, 2)
    left = " ".join(path.name for path in out.rglob("*"))
    assert "kept" in left and "foreign" in left
    assert not any(name in left for name in ("gone", "roe", "failing"))


def test_a_row_that_left_an_export_loses_its_result(command, tmp_path):
    write(tmp_path / "t.csv", "id,text\n1,gout\n2,asthma")
    run(tmp_path / "t.csv", tmp_path / "out")
    write(tmp_path / "t.csv", "id,text\n1,gout")
    assert "earlier results of 1 document" in command("run", "t.csv", "-o", "out").stdout
    assert set(files(tmp_path / "out")) == {"1.xmi", "TypeSystem.xml"}


def test_only_the_given_inputs_lose_results_even_after_a_move(tmp_path):
    run(notes(tmp_path / "p" / "in", "a", "b", "c"), tmp_path / "p" / "out")
    moved = (tmp_path / "p").rename(tmp_path / "q")
    (moved / "in" / "c.txt").unlink()
    assert run(moved / "in" / "a.txt", moved / "out").removed == 0
    assert run(moved / "in", moved / "out").removed == 1


def test_an_outdated_result_that_somebody_changed_stays(tmp_path, caplog):
    run(notes(tmp_path / "in", "a", "b"), tmp_path / "out", format="brat")
    write(tmp_path / "out" / "b.ann", "T1\tMine 0 3\tHas\n")
    (tmp_path / "in" / "b.txt").unlink()
    assert run(tmp_path / "in", tmp_path / "out", format="brat").removed == 0
    assert {"b.ann", "b.txt"} < set(files(tmp_path / "out")) and "so it stays" in caplog.text


def test_a_killed_run_and_shards_keep_the_record(tmp_path):
    folder, out = notes(tmp_path / "in", *"abcdefgh"), tmp_path / "out"
    cut_short(folder, out, small_pipeline(), 4)
    (folder / "a.txt").unlink()
    assert run(folder, out).removed == 1
    for name in "bcde":
        (folder / f"{name}.txt").unlink()
    assert sum(run(folder, out, shard=(n, 3)).removed for n in (1, 2, 3)) == 4
    run(folder, tmp_path / "whole")
    sharded, whole = (
        {path.name: path.read_bytes() for path in each.iterdir() if "kept" not in path.name}
        for each in (out, tmp_path / "whole")
    )
    assert sharded == whole


def test_a_damaged_record_deletes_nothing(tmp_path):
    run(notes(tmp_path / "in", "a", "b"), tmp_path / "out")
    (tmp_path / "in" / "b.txt").unlink()
    write(tmp_path / "out" / ".s3cas-files", b'\xff\n["b.xmi"]\n7\n[1,2,3,4,5,6]\n')
    assert run(tmp_path / "in", tmp_path / "out").removed == 0


def test_replacing_a_namesake_from_another_input_is_mentioned(tmp_path, caplog):
    run(notes(tmp_path / "2023", "a"), tmp_path / "out")
    run(notes(tmp_path / "2024", "a"), tmp_path / "out")
    assert "1 document from other inputs" in caplog.text


@pytest.mark.parametrize("format", FORMATS)
def test_earlier_output_among_the_notes_is_not_read(tmp_path, format):
    folder = notes(tmp_path / "m", "a")
    for output in (folder / "out", folder / "out", tmp_path / "next"):
        summary = run(folder, output, format=format)
        assert (summary.documents, summary.failures) == (1, [])


@pytest.mark.parametrize("format", ["csv", "jsonl", "omop"])
def test_a_table_of_results_is_known_under_any_name(tmp_path, format):
    folder = notes(tmp_path / "m", "a")
    run(folder, tmp_path / "out", format=format)
    for name, content in files(tmp_path / "out").items():
        if content:
            copy = write(folder / f"copy of {name}", content)
    assert [document.name for document in s3cas.read(folder)] == ["a"]
    assert "table of results" in run(copy, tmp_path / "next").failures[0]


def test_annotated_documents_are_still_input(tmp_path):
    for year in ("2023", "2024"):
        run(notes(tmp_path / year, "a"), tmp_path / "all" / year)
    assert [each.name for each in s3cas.read(tmp_path / "all")] == ["2023/a", "2024/a"]


def test_a_review_or_an_unfinished_run_among_the_notes_is_not_read(tmp_path):
    folder = notes(tmp_path / "m", "a", "b")
    s3cas.export_review(folder, folder / "review", small_pipeline())
    cut_short(folder, folder / "out", small_pipeline(), 1)
    assert [each.name for each in s3cas.read(folder)] == ["a", "b"]


def test_results_of_a_data_frame_belong_to_no_input(tmp_path, caplog):
    frame = pytest.importorskip("pyarrow").table({"id": ["f"], "text": ["Has fever."]})
    for _ in range(2):
        run(frame, tmp_path / "m" / "out")
    assert run(notes(tmp_path / "m", "a"), tmp_path / "m" / "out").removed == 0
    assert "other inputs" not in caplog.text


@pytest.mark.parametrize("options", [{}, {"format": "csv", "shard": (1, 2)}])
def test_an_output_folder_cannot_hide_notes(tmp_path, options):
    folder = notes(tmp_path / "p", "a", "2024/b")
    with pytest.raises(s3cas.S3casError, match=r"holds notes, such as b\.txt"):
        run(folder, folder / "2024", **options)
    assert set(files(folder)) == {"a.txt", "2024/b.txt"}


@pytest.mark.parametrize("format", ["xmi", "csv", "json", "html", "tar"])
def test_output_without_a_record_is_replaced(tmp_path, format):
    folder = notes(tmp_path / "p", "a")
    run(folder, folder / "out", format=format)
    (folder / "out" / ".s3cas-files").unlink()
    assert run(folder, folder / "out", format=format).documents == 1


@pytest.mark.parametrize("format", ["xmi", "ctakes"])
def test_a_run_into_gold_is_refused(tmp_path, format):
    before = files(gold(tmp_path / "gold"))
    with pytest.raises(s3cas.S3casError, match=r"a\.xmi holds reviewed Mappings"):
        run(notes(tmp_path / "in", "a", "b"), tmp_path / "gold", format=format)
    assert files(tmp_path / "gold") == before


@pytest.mark.parametrize("format", ["xmi", "json"])
def test_converted_gold_is_renewed_from_its_own_input_only(tmp_path, format):
    for _ in range(2):
        assert run(gold(tmp_path / "gold"), tmp_path / "out", format=format).documents == 1
    before = files(tmp_path / "out")
    [failure] = run(notes(tmp_path / "in", "a"), tmp_path / "out", format=format).failures
    assert "holds reviewed Mappings" in failure and files(tmp_path / "out") == before


def test_an_archive_of_gold_is_not_replaced(tmp_path):
    run(gold(tmp_path / "gold"), tmp_path / "out", format="tar")
    with pytest.raises(s3cas.S3casError, match="holds reviewed Mappings"):
        run(notes(tmp_path / "in", "a"), tmp_path / "out", format="tar")


def test_a_result_that_was_corrected_in_place_is_not_replaced(tmp_path):
    folder = notes(tmp_path / "in", "a", "b")
    for format, correct in (("xmi", gold), ("brat", lambda out: write(out / "a.ann", "#1\tmine"))):
        run(folder, tmp_path / format, format=format)
        correct(tmp_path / format)
        before = files(tmp_path / format)
        summary = run(folder, tmp_path / format, format=format)
        assert summary.documents == 1 and "is not replaced" in summary.failures[0]
        assert all(files(tmp_path / format)[n] == c for n, c in before.items() if n[0] == "a")


@pytest.mark.parametrize("jobs", [1, 2])
def test_replacing_the_concepts_of_the_input_is_said_once(tmp_path, pipeline, caplog, jobs):
    run(notes(tmp_path / "in", "a", "b"), tmp_path / "site")
    run(tmp_path / "site", tmp_path / "same")
    s3cas.run(tmp_path / "site", tmp_path / "kept", "convert", format="csv")
    assert read_csv(tmp_path / "kept" / "mappings.csv")[0]["concept_id"] == "X:fever"
    assert "replaced" not in caplog.text
    s3cas.run(tmp_path / "site", tmp_path / "other", pipeline, jobs=jobs)
    assert caplog.text.count("2 documents came with concepts") == 1 and "convert" in caplog.text


def test_passing_over_the_concepts_of_ctakes_is_said(tmp_path, pipeline, caplog):
    run(notes(tmp_path / "in", "a"), tmp_path / "theirs", format="ctakes")
    s3cas.run(tmp_path / "theirs", tmp_path / "chosen", "ctakes")
    assert "replaced" not in caplog.text
    s3cas.run(tmp_path / "theirs", tmp_path / "ours", pipeline)
    assert "came with cTAKES's concepts" in caplog.text and "-p ctakes" in caplog.text


@pytest.fixture
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def modes(folder):
    """Those of all but the kept results, which are always their owner's alone."""
    paths = (path for path in [folder, *folder.rglob("*")] if "-kept-" not in path.name)
    return {stat.S_IMODE(path.stat().st_mode) for path in paths}


@posix_only
@pytest.mark.parametrize("format", FORMATS)
def test_output_is_as_private_as_its_most_private_note(tmp_path, usual_umask, format):
    folder = notes(tmp_path / "in", "a", "ward/z")
    (folder / "ward" / "z.txt").chmod(0o600)
    cut_short(folder, tmp_path / "out", small_pipeline(), 1, format=format)
    assert modes(tmp_path / "out") == {0o700, 0o600}
    run(folder, tmp_path / "out", format=format)
    assert modes(tmp_path / "out") == {0o700, 0o600}
    if format == "tar":
        with tarfile.open(tmp_path / "out" / "documents.tar.gz") as archive:
            assert {member.mode for member in archive} == {0o600}


@posix_only
@pytest.mark.parametrize(
    ("note", "folder", "expected"),
    [
        (0o644, 0o755, {0o644, 0o755}),
        (0o640, 0o755, {0o640, 0o750}),
        (0o644, 0o700, {0o600, 0o700}),
    ],
)
def test_who_may_read_the_notes_may_read_the_output(tmp_path, usual_umask, note, folder, expected):
    (notes(tmp_path / "closed" / "in", "a") / "a.txt").chmod(note)
    (tmp_path / "closed").chmod(folder)
    run(tmp_path / "closed" / "in", tmp_path / "out")
    assert modes(tmp_path / "out") == expected


@posix_only
def test_another_group_is_not_let_in(tmp_path, usual_umask):
    note = notes(tmp_path / "in", "a") / "a.txt"
    note.chmod(0o640)
    try:
        os.chown(note, -1, os.getegid() + 1)
    except OSError:
        pytest.skip("this user cannot give a file to another group")
    run(note, tmp_path / "out")
    assert modes(tmp_path / "out") == {0o700, 0o600}


@posix_only
@pytest.mark.parametrize("format", FORMATS)
def test_a_rerun_keeps_a_tightened_mode(tmp_path, usual_umask, format):
    run(notes(tmp_path / "in", "a"), tmp_path / "out", format=format)
    for path in [tmp_path / "out", *(tmp_path / "out").rglob("*")]:
        path.chmod(0o700 if path.is_dir() else 0o600)
    run(tmp_path / "in", tmp_path / "out", format=format)
    assert modes(tmp_path / "out") == {0o700, 0o600}


@posix_only
def test_suggested_changes_are_as_private_as_the_notes(command, tmp_path):
    notes(tmp_path / "in", "a").chmod(0o700)
    assert "2 words" in command("vocabulary", "suggest", "in", "-o", "new/changes.csv").stdout
    assert stat.S_IMODE((tmp_path / "new" / "changes.csv").stat().st_mode) == 0o600
