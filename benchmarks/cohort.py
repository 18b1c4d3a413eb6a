"""Time `s3cas cohort` on an earlier run's tables, as they grow to 10 million rows.

The MTSamples notes are annotated once, and their rows are repeated under new names. Each invented
patient has five notes, on five dates.
"""

import argparse
import multiprocessing
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.process import S3CAS, Usage, run

QUERY = """criteria:
  failure: {concept: heart failure}
  thinner: {concept: anticoagulants, latest: true}
  weak: {measurement: ejection fraction, below: 40, unit: "%"}
select: failure and (thinner or weak)
"""
BROAD_QUERY = """criteria:
  pressure: {concept: hypertension, min_notes: 2}
  cancer: {concept: cancer, status: [present, past]}
  pain: {concept: pain, latest: true}
  opioid: {concept: opioids, latest: true}
select: (pressure or cancer) and pain and not opioid
"""
NOTES_OF_PATIENT = 5
ONE_NOTE = Path(__file__).parents[1] / "examples" / "notes" / "cardiology.txt"


def repeat(source: Path, folder: Path, rows: int, format: str) -> None:
    """Write the tables of `source` again and again, until the mappings have this many rows."""
    import numpy as np
    import pyarrow
    import pyarrow.compute
    import pyarrow.csv
    import pyarrow.parquet

    folder.mkdir(parents=True, exist_ok=True)
    names = ["mappings", "medications", "measurements", *["cohort-notes"] * (format == "cohort")]
    tables = {name: pyarrow.parquet.read_table(source / f"{name}.parquet") for name in names}
    documents = pyarrow.parquet.read_table(source / "cohort-notes.parquet")["document"]
    copies = -(-rows // len(tables["mappings"]))
    for name, table in tables.items():
        # The input's own columns are prose, and a hospital's export has none such.
        unwanted = {"description", "sample_name", "keywords", *["rivals"] * (format == "csv")}
        table = table.select([each for each in table.column_names if each not in unwanted])
        places = pyarrow.compute.index_in(table["document"], documents).to_numpy()
        writer = None
        for copy in range(copies):
            numbers = places + copy * len(documents)
            # Neighbouring samples share a specialty, and a patient's notes should not.
            patients = places % (len(documents) // NOTES_OF_PATIENT) + copy * len(documents)
            cells = {
                "document": numbers,
                "patient_id": patients,
                "note_date": np.datetime64("2015-01-01") + numbers % 3_000,
            }
            part = table.drop_columns("document")
            for column, values in cells.items():
                part = part.append_column(column, pyarrow.array(values).cast(pyarrow.string()))
            if writer is None and format == "csv":
                writer = pyarrow.csv.CSVWriter(folder / f"{name}.csv", part.schema)
            elif writer is None:
                writer = pyarrow.parquet.ParquetWriter(folder / f"{name}.parquet", part.schema)
            writer.write_table(part, 2_000 if name == "cohort-notes" else 100_000)
        writer.close()
    (folder / "rows").write_text(str(copies * len(tables["mappings"])))


def _cost(used: Usage) -> str:
    return f"{used.wall_seconds:.1f} | {used.cpu_seconds:.1f} | {used.peak_megabytes:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000_000, 10_000_000])
    formats = ["cohort", "parquet", "csv"]
    parser.add_argument("--formats", nargs="+", choices=formats, default=formats)
    options = parser.parse_args()
    work, source = options.work, options.work / "mtsamples-cohort"
    if not (source / "cohort-notes.parquet").exists():
        notes = options.data / "mtsamples" / "mtsamples.csv.gz"
        run(S3CAS, "run", notes, "-o", source, "--format", "cohort")
    print("| Tables | Rows | Query | Notes | Selected | Seconds | CPU seconds | Peak MB |")
    print("|---|---|---|---|---|---|---|---|")
    (work / "query.yaml").write_text(QUERY)
    with TemporaryDirectory() as scratch:
        used = run(S3CAS, "cohort", work / "query.yaml", ONE_NOTE, "-o", scratch)
    print(f"| None: one note, annotated first | | heart failure | 1 | | {_cost(used)} |")
    for format in options.formats:
        for rows in options.rows:
            folder = work / f"cohort-{format}-{rows}"
            if not (folder / "rows").exists():
                # In a process of its own, since a child's peak memory starts at its parent's.
                maker = multiprocessing.Process(target=repeat, args=(source, folder, rows, format))
                maker.start()
                maker.join()
            for name, query in (("heart failure", QUERY), ("broad", BROAD_QUERY)):
                (work / "query.yaml").write_text(query)
                used = run(S3CAS, "cohort", work / "query.yaml", folder, "-o", work / "cohort")
                notes, selected = re.findall(r"^([\d,]+) (?:notes )?of ", used.output, re.MULTILINE)
                print(
                    f"| {format} | {int((folder / 'rows').read_text()):,} | {name} | {notes} "
                    f"| {selected} | {_cost(used)} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
