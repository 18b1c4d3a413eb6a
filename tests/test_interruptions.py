"""Runs that are killed, stopped, doubled, split or short of disk."""

import errno
import json
import os
import signal
import subprocess
import sys
import tarfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import ROOT
from support import covered, files, write

import s3cas
from s3cas.framework.plugins import plugin
from s3cas.writers import xmi

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals or file names")
TEXT = (ROOT / "examples" / "notes" / "neurology.txt").read_text()


def export(folder, count, first=TEXT):
    rows = (json.dumps({"id": n, "text": TEXT if n else first}) for n in range(count))
    return write(folder / "notes.jsonl", "\n".join(rows))


@contextmanager
def under_way(folder, *arguments):
    """A run that has written some documents, and has many to go."""
    program = [sys.executable, "-m", "s3cas", "run", "notes.jsonl", "-o", "out", *arguments]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    # A shell that runs the tests in the background has told its children to ignore Ctrl-C.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(program, cwd=folder, **options) as process:
        while process.poll() is None and len(list(folder.glob("out/*.xmi"))) < 5:
            time.sleep(0.01)
        yield process


@posix_only
@pytest.mark.parametrize(("sent", "jobs"), [("SIGKILL", "1"), ("SIGKILL", "2"), ("SIGINT", "2")])
def test_a_stopped_run_goes_on(command, tmp_path, pipeline, sent, jobs):
    s3cas.run(export(tmp_path, 500), tmp_path / "whole", pipeline)
    with under_way(tmp_path, "-j", jobs) as process:
        # Ctrl-C reaches the workers too; a kill leaves them to notice that they are alone.
        (os.killpg if sent == "SIGINT" else os.kill)(process.pid, getattr(signal, sent))
        errors = process.stderr.read()
    assert "Traceback" not in errors and process.returncode != 0
    whole, stamp = files(tmp_path / "whole"), (tmp_path / "out" / "0.xmi").stat().st_mtime_ns
    left = {name: content for name, content in files(tmp_path / "out").items() if name[0] != "."}
    assert left.items() < whole.items()
    assert "not changed" in command("run", "notes.jsonl", "-o", "out").stdout
    assert files(tmp_path / "out") == whole
    assert (tmp_path / "out" / "0.xmi").stat().st_mtime_ns == stamp


@posix_only
def test_a_second_run_is_kept_out(command, tmp_path):
    export(tmp_path, 500)
    with under_way(tmp_path) as process:
        process.send_signal(signal.SIGSTOP)
        try:
            errors = command("run", "notes.jsonl", "-o", "out", status=2).stderr
        finally:
            process.send_signal(signal.SIGCONT)
    assert "another run is writing" in errors
    assert (process.returncode, len(files(tmp_path / "out"))) == (0, 501)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_killed_workers_change_nothing(tmp_path, pipeline):
    s3cas.run(export(tmp_path, 500), tmp_path / "whole", pipeline)
    with under_way(tmp_path, "-j", "2") as process:
        listed = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        children = listed.read_text().split() if listed.exists() else []
        workers = [n for n in children if b"spawn_main" in Path(f"/proc/{n}/cmdline").read_bytes()]
        if not workers:
            pytest.skip("this system does not list the children of a process")
        # With nobody reading, a worker stops in the middle of a result: the worst time to die.
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.5)
        for worker in workers:
            os.kill(int(worker), signal.SIGKILL)
        process.send_signal(signal.SIGCONT)
        try:
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert (process.returncode, errors) == (0, "")
    assert files(tmp_path / "out") == files(tmp_path / "whole")


def room_for(size):
    """For a child process, a disk on which no file can grow beyond this."""
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@posix_only
def test_a_run_that_runs_out_of_room_goes_on(command, tmp_path, pipeline):
    s3cas.run(export(tmp_path, 40), tmp_path / "whole", pipeline, format="json")
    arguments = ("run", "notes.jsonl", "-o", "out", "--format", "json")
    assert "cannot write" in command(*arguments, preexec_fn=room_for(150_000), status=2).stderr
    assert "not changed" in command(*arguments).stdout
    assert files(tmp_path / "out") == files(tmp_path / "whole")


@posix_only
def test_a_model_that_does_not_fit_leaves_the_earlier_one(command, tmp_path):
    source = ROOT / "examples" / "site-terms.tsv"
    s3cas.build_vocabulary([source], tmp_path / "ours")
    before = files(tmp_path)
    done = command("vocabulary", "build", source, "-o", "ours", preexec_fn=room_for(140), status=2)
    assert os.strerror(errno.EFBIG) in done.stderr and files(tmp_path) == before


def cut_short(notes, out, pipeline, after, **options):
    """Run until the disk is full."""
    kind = plugin("writer", options.get("format", "xmi"))
    original, written = kind.write, []

    def write(self, document, rendered):
        if len(written) == after:
            raise OSError(errno.ENOSPC, "No space left on device")
        written.append(original(self, document, rendered))

    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(kind, "write", write)
        s3cas.run(notes, out, pipeline, **options)


@pytest.mark.parametrize("format", ["xmi", "csv", "jsonl", "tar", "html", "ehost", "inception"])
def test_every_format_is_whole_after_going_on(tmp_path, pipeline, format):
    notes = export(tmp_path, 6)
    s3cas.run(notes, tmp_path / "whole", pipeline, format=format)
    cut_short(notes, tmp_path / "out", pipeline, 4, format=format)
    summary = s3cas.run(notes, tmp_path / "out", pipeline, format=format)
    assert files(tmp_path / "out") == files(tmp_path / "whole")
    assert (summary.documents, summary.resumed) == (6, 4)


def test_only_what_is_unchanged_is_skipped(tmp_path, pipeline):
    out = tmp_path / "out"
    cut_short(export(tmp_path, 6), out, pipeline, 4)
    (out / "1.xmi").unlink()
    write(out / "2.xmi", "<cut")
    assert s3cas.run(export(tmp_path, 6, "gout"), out, pipeline).resumed == 1
    assert covered(next(iter(s3cas.read(out))).to_cas(), "Mapping") == ["gout"]
    other = s3cas.load(settings={"s3.threshold": 0.9})
    assert s3cas.run(tmp_path / "notes.jsonl", out, other).resumed == 0


def test_a_note_is_done_again_if_its_metamap_output_has_changed(tmp_path):
    pipeline, notes = s3cas.load("metamap"), tmp_path / "notes"
    for name in "abcd":
        for file in (ROOT / "examples" / "metamap").iterdir():
            write(notes / f"{name}{file.suffix}", file.read_bytes())
    cut_short(notes, tmp_path / "out", pipeline, 3)
    write(notes / "b.xml", (notes / "b.xml").read_bytes() + b"\n")
    summary = s3cas.run(notes, tmp_path / "out", pipeline)
    assert (summary.documents, summary.resumed) == (4, 2)


def test_a_file_that_does_not_fit_gets_no_name(tmp_path):
    with pytest.raises(TypeError):
        xmi.write_file(tmp_path, "a.xmi", object())
    assert not list(tmp_path.iterdir())


def test_shards_add_up_to_the_whole(command, tmp_path, pipeline):
    notes = export(tmp_path, 12)
    s3cas.run(notes, tmp_path / "whole", pipeline)
    counts = [
        s3cas.run(notes, tmp_path / "out", pipeline, shard=(n, 3)).documents for n in (1, 2, 3)
    ]
    assert files(tmp_path / "out") == files(tmp_path / "whole")
    assert sum(counts) == 12 and all(counts)
    command("run", notes, "-o", "tables", "--format", "csv", "--shard", "2/3")
    assert sorted(files(tmp_path / "tables")) == [
        f"shard-2-of-3/{table}.csv" for table in ("mappings", "measurements", "medications")
    ]
    assert "from 1 to N" in command("run", notes, "-o", "x", "--shard", "0/3", status=2).stderr


def test_an_archive_holds_the_same_xmi_and_is_read_back(tmp_path, pipeline):
    for name in ("a.txt", "ward/ü.txt", f"{'long' * 40}.txt"):
        write(tmp_path / "in" / name, TEXT)
    s3cas.run(tmp_path / "in", tmp_path / "plain", pipeline)
    s3cas.run(tmp_path / "in", tmp_path / "packed", pipeline, format="tar")
    path, plain = tmp_path / "packed" / "documents.tar.gz", files(tmp_path / "plain")
    with tarfile.open(path) as archive:
        members = {each.name: archive.extractfile(each).read() for each in archive}
    assert members | {"TypeSystem.xml": plain["TypeSystem.xml"]} == plain
    s3cas.run(tmp_path / "packed", tmp_path / "again", pipeline)
    assert set(files(tmp_path / "again")) == set(plain)
    write(path, path.read_bytes()[:-2000])
    summary = s3cas.run(path, tmp_path / "cut", pipeline)
    assert summary.documents >= 1 and "cut short" in summary.failures[-1]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_an_unreadable_file_and_a_name_that_is_not_utf8(command, tmp_path):
    write(tmp_path / "in" / os.fsdecode(b"caf\xe9.txt"), "gout")
    (tmp_path / "in" / "gone.txt").symlink_to("nowhere")
    assert "gone.txt: No such file" in command("run", "in", "-o", "out", status=1).stderr
    [document] = s3cas.read(tmp_path / "out")
    assert (document.name, covered(document.to_cas(), "Mapping")) == ("caf%E9", ["gout"])
