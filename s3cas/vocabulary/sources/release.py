"""Finding the files of a publisher's release, whether it is a folder or the zip as downloaded."""

import math
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_size, suffix

MAX_DEPTH = 5
"""Of the folders that are searched. RF2's language files lie four down."""

# The UMLS's full release keeps its files in further zips, such as 2025aa-1-meta.nlm.
_INNER_ZIP = re.compile(r".*-meta\.nlm", re.IGNORECASE)
_PART = re.compile(r"(.+)\.a([a-z])(?:\.gz)?", re.IGNORECASE)


class _File(NamedTuple):
    place: PurePosixPath
    """Its path within the release."""
    origin: Path | tuple[zipfile.ZipFile, zipfile.ZipInfo]

    @property
    def name(self) -> str:
        """The name of the whole, unpacked file: MRCONSO.RRF for MRCONSO.RRF.ab.gz."""
        part = _PART.fullmatch(self.place.name)
        return part[1] if part else re.sub(r"(?i)\.gz$", "", self.place.name)


class Release:
    """The files in a folder or a zip. Use it in a `with` statement.

    A file that is asked for is given as a path. One that is zipped or in parts is first copied
    to a temporary folder within `scratch`, which is removed at the end.
    """

    def __init__(self, path: Path, scratch: Path | None = None) -> None:
        self._path, self._scratch = path, scratch
        self._resources = ExitStack()
        self._files: list[_File] = []

    def __enter__(self) -> "Release":
        with ExitStack() as resources, _zip_errors():
            if not is_release(self._path) or not self._path.exists():
                raise S3casError("is no folder or zip file")
            if self._path.is_dir():
                found = list(_in_folder(self._path))
            else:
                found = list(_in_zip(resources.enter_context(zipfile.ZipFile(self._path))))
            for file in list(found):
                if _INNER_ZIP.fullmatch(file.name):
                    inner = zipfile.ZipFile(resources.enter_context(_open(file)))
                    found += _in_zip(resources.enter_context(inner), file.place.parent)
            # macOS adds a hidden twin of each file to a zip.
            self._files = [file for file in found if not file.name.startswith(".")]
            self._resources = resources.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def holds(self, pattern: str) -> bool:
        """Whether a file's name matches this regular expression, in any letter case."""
        return bool(self._matching(pattern))

    def paths(self, pattern: str) -> list[Path]:
        """The files with a matching name."""
        return list(map(self._path_of, self._matching(pattern)))

    def path(self, pattern: str, name: str | None = None) -> Path:
        """The one file with a matching name. `name` is what an error calls it."""
        files = self._matching(pattern)
        if not files:
            raise S3casError(f"holds no {name or pattern}")
        if len(files) > 1:
            raise S3casError(f"holds both {files[0][0].place} and {files[1][0].place}; give one")
        return self._path_of(files[0])

    def _matching(self, pattern: str) -> list[list[_File]]:
        """The parts of each matching file. Only the uppermost count, since a release may hold a
        subset of itself further down, as RxNorm does in `prescribe`."""
        wanted = re.compile(pattern, re.IGNORECASE)
        found = [file for file in self._files if wanted.fullmatch(file.name)]
        depth = min((len(file.place.parts) for file in found), default=0)
        files: dict[PurePosixPath, list[_File]] = {}
        for file in sorted(found, key=lambda file: file.place):
            if len(file.place.parts) == depth:
                files.setdefault(file.place.with_name(file.name), []).append(file)
        return list(files.values())

    def _path_of(self, copies: Sequence[_File]) -> Path:
        whole = [file for file in copies if not _PART.fullmatch(file.place.name)]
        parts = whole[:1] or _checked_parts(copies)
        if len(parts) == 1 and isinstance(parts[0].origin, Path):
            return parts[0].origin
        if self._scratch:
            self._scratch.mkdir(parents=True, exist_ok=True)
        folder = TemporaryDirectory(prefix="s3cas-unpacked-", dir=self._scratch)
        # Gzip files that are put end to end are one gzip file, so parts stay compressed.
        name = parts[0].name + (".gz" if _is_gzipped(parts[0]) else "")
        joined = Path(self._resources.enter_context(folder), re.sub(r"[\\:]", "_", name))
        with joined.open("wb") as target, _zip_errors():
            for part in parts:
                with _open(part) as source:
                    shutil.copyfileobj(source, target)
        return joined


def is_release(path: Path) -> bool:
    """Whether this is a folder or a zip, and not one file to be read."""
    return path.is_dir() or suffix(path) in (".zip", ".nlm")


def _in_folder(folder: Path) -> Iterator[_File]:
    for depth in range(MAX_DEPTH):
        for path in folder.glob("*/" * depth + "*"):
            if path.is_file():
                yield _File(PurePosixPath(path.relative_to(folder).as_posix()), path)


def _in_zip(archive: zipfile.ZipFile, within: PurePosixPath | None = None) -> Iterator[_File]:
    for member in archive.infolist():
        if not member.is_dir():
            place = PurePosixPath(within or "", member.filename.replace("\\", "/"))
            yield _File(place, (archive, member))


def _open(file: _File) -> IO[bytes]:
    if isinstance(file.origin, Path):
        return file.origin.open("rb")
    archive, member = file.origin
    check_size(member.file_size, member.compress_size, math.inf)
    return archive.open(member)


def _is_gzipped(file: _File) -> bool:
    return file.place.suffix.lower() == ".gz"


def _checked_parts(copies: Sequence[_File]) -> list[_File]:
    """The parts `.aa`, `.ab` and so on, in order. A file that was divided has at least two."""
    plain = [file for file in copies if not _is_gzipped(file)]
    parts = max(plain, [file for file in copies if _is_gzipped(file)], key=len)
    letters = {file.place.name.lower().removesuffix(".gz")[-1] for file in parts}
    for letter in ascii_lowercase[: max(len(parts), 2)]:
        if letter not in letters:
            raise S3casError(f"the part {parts[0].name}.a{letter} is missing")
    return parts


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise S3casError(
            "the zip file is damaged, cut short, encrypted or packed in an unusual way; "
            "download it again, or unzip it"
        ) from None
