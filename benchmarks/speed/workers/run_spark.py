"""s3cas through a local Spark session with one core, bound to loopback."""

import os
import sys
from pathlib import Path

import pyarrow
from pyspark.sql import SparkSession

import s3cas
from benchmarks.speed.workers.stopwatch import (
    WATCH,
    Work,
    assigned,
    at_end,
    count_children,
    new_folder,
    timed,
)
from s3cas import spark

WARM_UP_JOBS = (1, 1, 150, 150)
"""How many copies of the first note each has. XMI is one row a note, and needs no copies."""


def annotate(name: str, output: str, *settings: str) -> Work:
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="127.0.0.1", PYSPARK_PYTHON=sys.executable
    )
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    session = builder.config("spark.sql.warehouse.dir", str(new_folder())).getOrCreate()
    at_end.callback(session.stop)
    pipeline = s3cas.load(name, settings=assigned(settings))
    count_children()

    def job(rows: list[dict[str, str]], out: str) -> None:
        notes = session.createDataFrame(pyarrow.Table.from_pylist(rows))
        with timed():
            spark.annotate(notes, pipeline, output=output).write.parquet(out, "overwrite")

    def work(folder: Path) -> None:
        rows = [{"note_id": note.id, "text": note.text} for note in s3cas.read(folder)]
        out = str(new_folder())
        if folder.name == "first":  # The JVM compiles what it has run often.
            for copies in WARM_UP_JOBS if output != "xmi" else [1] * len(WARM_UP_JOBS):
                job(rows * copies, out)
        elif folder.name == "many":  # As for the command, what any job costs counts as start-up.
            job([{"note_id": "0", "text": ""}], out)
            WATCH.cpu *= -1
        job(rows, out)
        errors = [row.error for row in session.read.parquet(out).select("error").collect()]
        if any(errors):
            sys.exit(next(filter(None, errors)))

    return work
