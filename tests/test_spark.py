"""Against a real standalone master and two workers, on loopback."""

import csv
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import ROOT
from support import files, write

import s3cas
from s3cas.senses import learner
from s3cas.senses.sample import Sample

pyspark = pytest.importorskip("pyspark", reason="install the extra `spark`")
pytestmark = pytest.mark.skipif(
    not shutil.which("java") or os.name != "posix", reason="needs Java and Spark's shell scripts"
)
TEXTS = [path.read_text() for path in sorted((ROOT / "examples" / "notes").iterdir())]


def wait_for(log, pattern):
    for _ in range(600):
        if found := re.search(pattern, log.read_text()):
            return found
        time.sleep(0.2)
    pytest.fail(log.read_text())


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A session, and the processes of its two workers."""
    folder, daemons = tmp_path_factory.mktemp("spark"), []
    home = Path(pyspark.__file__).parent
    with pytest.MonkeyPatch.context() as patch:
        for name in ("SPARK_LOCAL_IP", "SPARK_LOCAL_HOSTNAME"):
            patch.setenv(name, "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_HOME", str(home))

        def start(name, kind, *arguments):
            program = [home / "bin" / "spark-class", f"org.apache.spark.deploy.{kind}"]
            places = ["--host", "127.0.0.1", "--port", "0", "--webui-port", "0"]
            with (folder / f"{name}.log").open("w") as log:
                options = {"stdout": log, "stderr": log, "start_new_session": True}
                daemons.append(subprocess.Popen([*program, *places, *arguments], **options))
            return folder / f"{name}.log"

        try:
            master = wait_for(start("master", "master.Master"), r"spark://127\.0\.0\.1:[1-9]\d*")[0]
            for name in ("one", "two"):
                start(name, "worker.Worker", "-c", "1", "-m", "1g", "-d", folder / name, master)
            session = (
                pyspark.sql.SparkSession.builder.master(master)
                .config("spark.ui.enabled", "false")
                .config("spark.executor.memory", "512m")
                .config("spark.scheduler.minRegisteredResourcesRatio", "1")
                .config("spark.cores.max", "2")
                .getOrCreate()
            )
            yield session, daemons[1:]
            session.stop()
        finally:
            for daemon in daemons:
                with suppress(ProcessLookupError):
                    os.killpg(daemon.pid, signal.SIGKILL)
                daemon.wait()


def frame(session, texts):
    return session.createDataFrame(list(enumerate(texts)), "note_id long, text string")


def test_xmi_with_a_vocabulary_that_only_the_driver_has(cluster, tmp_path):
    from s3cas.spark import annotate

    s3cas.build_vocabulary([ROOT / "examples" / "site-terms.tsv"], tmp_path / "v")
    pipeline = s3cas.load(vocabulary=tmp_path / "v")
    expected = s3cas.to_xmi(pipeline(s3cas.Document("🙂 Frailty clinic", "0")))
    notes = frame(cluster[0], ["🙂 Frailty clinic", None, "x" * 5_000_001])
    result = annotate(notes, pipeline, output="xmi")
    shutil.rmtree(tmp_path / "v")
    first, empty, long = sorted(result.collect())
    assert first.xmi == expected and b"SITE:1" in expected
    assert (empty.error, long.xmi) == (None, None) and "limit" in long.error


@pytest.mark.parametrize("table", ["medications", "measurements"])
def test_facts_are_those_of_a_local_run(cluster, pipeline, table):
    from s3cas.spark import annotate

    text = "Lasix 40 mg daily, Tylenol as needed. EF 25-30%, RPR negative."
    rows = annotate(frame(cluster[0], [text]), pipeline, output=table).collect()
    expected = [list(row.values())[3:] for row in s3cas.table_rows(pipeline(text), table)]
    assert len(expected) == 2 and [list(row)[1:-1] for row in rows] == expected


def test_note_nlp_rows_are_those_of_a_local_run(cluster, tmp_path, pipeline):
    from s3cas.spark import annotate

    concepts = "concept_id,vocabulary_id,standard_concept,concept_code\n7,MeSH,S,D014859\n"
    write(tmp_path / "athena" / "CONCEPT.csv", concepts)
    relations = "concept_id_1,concept_id_2,relationship_id,invalid_reason\n"
    write(tmp_path / "athena" / "CONCEPT_RELATIONSHIP.csv", relations)
    options = {"athena": tmp_path / "athena"}
    s3cas.run(write(tmp_path / "0.txt", TEXTS[0]), tmp_path / "out", format="omop", options=options)
    with (tmp_path / "out" / "note_nlp.csv").open(newline="") as stream:
        local = list(csv.DictReader(stream))
    rows = annotate(frame(cluster[0], TEXTS[:1]), pipeline, output="omop", **options).collect()
    same = [name for name in local[0] if name not in ("note_nlp_id", "nlp_date", "nlp_datetime")]
    # Only CSV guards a cell that starts like a formula, as a list's item does.
    assert [[str(row[name]) for name in same] for row in rows] == [
        [row[name].removeprefix("'") for name in same] for row in local
    ]
    assert 7 in [row.note_nlp_concept_id for row in rows]


def invented_notes(count):
    """Notes of three types, from the examples' lines. Many repeat, or differ only in a number."""
    chance, lines = random.Random(0), [line for text in TEXTS for line in text.splitlines() if line]
    texts = ["\n".join(chance.sample(lines, 6)) + "\nWeight 0, MS." for _ in range(count)]
    texts += [text.replace("Weight 0,", "Weight 12 13") for text in texts] + [texts[0]] * count
    kinds = ["progress  note", "Progress Note", "Progress Note", "Consult", "Radiology"]
    return [(n, text, chance.choice(kinds)) for n, text in enumerate(texts)]


def test_a_schema_is_that_of_a_local_run(cluster, tmp_path, monkeypatch):
    from s3cas.spark import train_schema

    monkeypatch.setattr(learner, "_MIN_SAMPLE", 1_500)  # So that the samples overflow.
    rows = [*invented_notes(100), (-1, "x" * 5_000_001, None), (-2, "", None)]
    keys, options = ("note_id", "text", "note_type"), {"by_type": True, "records": 150}
    lines = (json.dumps(dict(zip(keys, row, strict=True))) for row in rows)
    notes = write(tmp_path / "notes.jsonl", "\n".join(lines))
    local = s3cas.train_schema(notes, tmp_path / "local", **options)

    fetched, add = [], Sample.add_stored
    monkeypatch.setattr(Sample, "add_stored", lambda *given: fetched.append(add(*given)))
    notes = cluster[0].createDataFrame(rows[::-1], keys).repartition(3)
    summary = train_schema(notes, tmp_path / "spark", type_column="note_type", **options)
    assert files(tmp_path / "spark") == files(tmp_path / "local")
    assert (summary.documents, summary.words) == (local.documents, local.words)
    assert [failure[:8] for failure in summary.failures] == ["note -1:"]
    assert 0 < len(fetched) < len(rows)  # Of twice as many, since each type has a sample too.
    with pytest.raises(s3cas.S3casError, match=r"spark\.train_schema"):
        s3cas.train_schema(notes, tmp_path / "collected")


def test_the_rows_of_a_local_run_though_a_worker_is_killed(cluster, pipeline):
    from s3cas.spark import annotate

    (session, workers), texts = cluster, TEXTS * 80
    result = annotate(frame(session, texts).repartition(12), pipeline)
    tracker = session.sparkContext.statusTracker()
    with ThreadPoolExecutor() as pool:
        collecting = pool.submit(result.collect)
        while not collecting.done():
            stages = filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()))
            if any(stage.numTasks == 12 and stage.numActiveTasks for stage in stages):
                os.killpg(workers[0].pid, signal.SIGKILL)
                break
            time.sleep(0.01)
        rows = [row.asDict() for row in collecting.result()]
    assert workers[0].wait(10) == -signal.SIGKILL
    local = [
        {"note_id": number, "error": None} | {k: row[k] for k in result.columns[1:-1]}
        for number, cas in enumerate(pipeline.pipe(texts))
        for row in s3cas.mapping_rows(cas)
    ]
    assert sorted(rows, key=lambda row: (row["note_id"], row["begin"])) == local
