"""Runs the examples of a page of the manual, and compares their results with what it shows.

| In the page | What happens |
|---|---|
| A `sh` or `python` block | It is run |
| A `yaml` or `text` block that starts with `# NAME.EXT` | It is saved under that name |
| An `output` block | It must be what the last block printed |
| A block or a table after `<!-- from PATH -->` | It must be that file, or rows of that CSV file |

In what is shown, `...` stands for any text, and all white space is alike.
"""

import io
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

from support import read_csv, write

_PART = re.compile(
    r"^(?:<!-- from (?P<source>\S+) -->\n+)?"
    r"(?:```(?P<language>\w+)\n(?P<code>.*?)^```|(?P<table>(?:\|[^\n]*\n)+))",
    re.MULTILINE | re.DOTALL,
)
_FILE_NAME = re.compile(r"# ([\w-]+\.\w+)\n")
_INSTALLING = re.compile(r".*pip install.*?(?:&& (?=s3cas )|$)")
_SERVING = re.compile(r"s3cas (?:review )?serve\b")
_SERVICE = "http://127.0.0.1:8533"


def shows_a_result(page):
    parts = _PART.finditer(page.read_text(encoding="utf-8"))
    return any(part["source"] or part["language"] == "output" for part in parts)


def fits(shown, actual):
    pieces = (re.escape(" ".join(piece.split())) for piece in shown.split("..."))
    return re.fullmatch(".*".join(pieces), " ".join(actual.split())) is not None


class Reading(ExitStack):
    """One reading of a page in the current folder. Its servers stop when the `with` block ends."""

    def __init__(self, command):
        super().__init__()
        self._command, self._names = command, {"__name__": __name__}
        self._printed, self._service = "", _SERVICE

    def differences(self, page):
        """Runs the page, and gives a description of each result that is not as shown."""
        for part in _PART.finditer(page.read_text(encoding="utf-8")):
            language, code, source = part["language"], part["code"], part["source"]
            if source and part["table"]:
                yield from _rows_not_in(Path(source), part["table"])
            elif source or language == "output":
                actual = Path(source).read_text(encoding="utf-8") if source else self._printed
                if not fits(code, actual):
                    yield f"The page shows:\n{code}The result is:\n{actual}"
            elif language == "python":
                self._printed = self._run_python(code, page.name)
            elif language == "sh":
                lines = code.replace("\\\n", " ").splitlines()
                self._printed = "".join(self._run_line(_INSTALLING.sub("", each)) for each in lines)
            elif language in ("yaml", "text") and (name := _FILE_NAME.match(code)):
                write(Path(name[1]), code)

    def _run_python(self, code, name):
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(code.replace(_SERVICE, self._service), name, "exec"), self._names)
        return printed.getvalue()

    def _run_line(self, line):
        if not line.startswith("s3cas "):
            return subprocess.check_output(line, shell=True, encoding="utf-8") if line else ""
        line, _, target = line.partition(" > ")
        arguments = shlex.split(line, comments=True)[1:]
        if _SERVING.match(line):
            return self._start_server(arguments)
        printed = self._command(*arguments).stdout
        if target:
            write(Path(target), printed)
        return "" if target else printed

    def _start_server(self, arguments):
        """Starts it on a free port, and gives what it prints up to its first address."""
        program = [sys.executable, "-m", "s3cas", *arguments, "--port", "0"]
        server = self.enter_context(subprocess.Popen(program, stdout=subprocess.PIPE, text=True))
        self.callback(server.kill)
        printed = ""
        for line in server.stdout:
            printed += line
            if address := re.search(r"http://[\d.:]+", line):
                self._service = address[0]
                return printed.replace(self._service, _SERVICE)
        raise AssertionError(f"the server did not start: {printed}")


def _rows_not_in(path, table):
    """The table may leave out rows and columns of the file."""
    header, _, *rows = (
        [cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines()
    )
    actual = [[row[name] for name in header] for row in read_csv(path)]
    if missing := [row for row in rows if not any(all(map(fits, row, each)) for each in actual)]:
        yield f"{path} lacks {missing}. It has:\n" + "\n".join(map(" | ".join, actual))
