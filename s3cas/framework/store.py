"""Stored models: a folder with a JSON manifest and plain arrays, mapped into memory."""

import hashlib
import json
import shutil
import sys
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from s3cas.framework.errors import S3casError
from s3cas.framework.output import move, partial_path

Array = NDArray[Any]

SHIPPED = Path(__file__).parent.parent / "models"
MANIFEST = "manifest.json"
_LEAST_MAPPED_ON_WINDOWS = 1 << 24  # bytes


@dataclass(frozen=True)
class Stored:
    """An opened model: its manifest, and its arrays by name."""

    folder: Path
    manifest: dict[str, Any]
    migrated: Mapping[str, Callable[[], Array]] = field(default_factory=dict)
    """For a model of an older format: how to make each array that it lacks or has otherwise."""

    @property
    def label(self) -> str:
        """The folder's name and the content's fingerprint, which each document records."""
        return f"{self.folder.name}@{self.manifest['fingerprint']}"

    def array(self, name: str) -> Array:
        """The named array, checked against the manifest."""
        if name in self.migrated:
            return self.migrated[name]()
        try:
            entry = self.manifest["arrays"][name]
            path = self.folder / Path(entry["file"]).name
            # A .npz file has a checksum of its own. The earliest models have none for the others.
            if "crc32" in entry and entry["crc32"] != file_checksum(path):
                raise ValueError
            if path.suffix == ".npz":
                with np.load(path, allow_pickle=False) as archive:
                    array = archive[name]
            else:
                array = _load(path)
            if list(array.shape) == entry["shape"]:
                return array
        except (PermissionError, MemoryError):
            raise
        except Exception:  # NumPy and zipfile have many ways to say that a file is broken.
            pass
        raise damaged(self.folder, f"its array '{name}' is missing or cut short, or has changed")

    def lines(self, name: str) -> list[str]:
        """The strings that `pack_lines` made into the named array."""
        try:
            return self.array(name).tobytes().decode().split("\n")[:-1]
        except UnicodeError:
            raise damaged(self.folder, f"its array '{name}' has changed") from None


Migration = Callable[[Stored], Mapping[str, Callable[[], Array]]]
"""Takes a model of one format version, and tells how to make each array that the next version
adds or changes. An array is made only when it is asked for, so opening stays quick."""


def damaged(folder: Path, problem: str) -> S3casError:
    return S3casError(f"{folder} is damaged: {problem}. Copy or build it again")


def _load(path: Path) -> Array:
    """The array in a .npy file, mapped into memory so that workers share it.

    Windows cannot replace a mapped file, as training a model again or upgrading s3cas must. So
    only large arrays are mapped there.
    """
    if sys.platform == "win32" and path.stat().st_size < _LEAST_MAPPED_ON_WINDOWS:
        return np.load(path, allow_pickle=False)
    return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


def file_checksum(path: Path) -> int:
    """The file's CRC-32. It is read, since a mapped file would count as this process's memory."""
    checksum = 0
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def pack_lines(lines: Iterable[str]) -> Array:
    """Strings without line feeds as one array, which `Stored.lines` reads back."""
    packed = bytearray()
    for line in lines:
        packed += line.encode() + b"\n"
    return np.frombuffer(packed, np.uint8)


def locate(name: str | Path, base: Path = Path()) -> Path:
    """A model of the user's, relative to `base`, or else the shipped one of that name."""
    path = base / Path(name).expanduser()
    is_bare_name = isinstance(name, str) and Path(name).name == name
    if is_bare_name and not (path / MANIFEST).exists() and (SHIPPED / name / MANIFEST).exists():
        return SHIPPED / name
    return path.resolve()


def open_model(
    folder: Path, kind: str, version: int, migrations: Mapping[int, Migration] | None = None
) -> Stored:
    """Open a model as format `version`.

    `migrations` holds, for each older version, the step to the next. They work in memory, and the
    folder is never changed.
    """
    if not folder.exists():
        raise S3casError(f"{folder} is not a built {kind}: there is no such folder")
    if not (folder / MANIFEST).is_file():
        problem = "it is a file" if folder.is_file() else f"it has no {MANIFEST}"
        maker = "vocabulary build" if kind == "vocabulary" else "train"
        remedy = f". Give the folder that `s3cas {maker}` writes"
        raise S3casError(f"{folder} is not a built {kind}: {problem}{remedy}")
    manifest = read_manifest(folder)
    if not manifest:
        raise damaged(folder, f"its {MANIFEST} cannot be read")
    if manifest["kind"] != kind:
        raise S3casError(f"{folder} is a {manifest['kind']}, not a {kind}")
    if manifest["format_version"] > version:
        raise S3casError(
            f"{folder} has {kind} format {manifest['format_version']}, and this s3cas reads up "
            f"to {version}. Upgrade s3cas"
        )
    return _migrate(Stored(folder, manifest), version, migrations or {})


def _migrate(stored: Stored, version: int, migrations: Mapping[int, Migration]) -> Stored:
    kind, written = stored.manifest["kind"], stored.manifest["format_version"]
    for step in range(written, version):
        if step not in migrations:
            raise S3casError(
                f"{stored.folder} has {kind} format {written}, which this s3cas cannot migrate "
                f"to format {version}. Build it again"
            )
        stored = replace(stored, migrated={**stored.migrated, **migrations[step](stored)})
    return stored


def check_target(folder: Path, kind: str) -> None:
    """Refuse to replace anything but an empty folder or a model of this kind alone."""
    if not folder.exists():
        return
    manifest = read_manifest(folder)
    ours = set()
    if manifest.get("kind") == kind:
        ours = {MANIFEST, *(entry["file"] for entry in manifest["arrays"].values())}
    if not folder.is_dir() or any(path.name not in ours for path in folder.iterdir()):
        raise S3casError(f"{folder} holds something other than a {kind}; choose another folder")


def save_model(
    folder: Path,
    kind: str,
    version: int,
    details: Mapping[str, Any],
    arrays: Mapping[str, Array],
    compressed: Collection[str] = (),
) -> None:
    """Write a model whole or not at all. `compressed` arrays are read rather than mapped."""
    folder = folder.resolve()
    check_target(folder, kind)
    partial = partial_path(folder)
    partial.mkdir(parents=True)
    try:
        digest, entries = hashlib.sha256(), dict[str, dict[str, Any]]()
        for name, array in arrays.items():
            file = f"{name}.npz" if name in compressed else f"{name}.npy"
            entries[name] = {"file": file, "shape": list(array.shape)}
            if name in compressed:
                np.savez_compressed(partial / file, **{name: array})  # type: ignore[arg-type]
            else:
                with (partial / file).open("wb") as stream:
                    # Given the file itself, NumPy writes in C and loses the cause of a failure.
                    np.save(SimpleNamespace(write=stream.write), array)
                entries[name]["crc32"] = file_checksum(partial / file)
            digest.update(np.ascontiguousarray(array).data)
        manifest = {"kind": kind, "format_version": version, "fingerprint": digest.hexdigest()[:12]}
        text = json.dumps({**manifest, **details, "arrays": entries}, indent=1)
        (partial / MANIFEST).write_bytes(f"{text}\n".encode())
        _put_in_place(partial, folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _put_in_place(new: Path, folder: Path) -> None:
    """No portable call swaps two folders, so the old one steps aside until the new one is in."""
    old = new.with_suffix(".old")
    if folder.exists():
        move(folder, old)
    try:
        move(new, folder)
    except BaseException:
        if old.exists():
            move(old, folder)
        raise
    shutil.rmtree(old, ignore_errors=True)


def read_manifest(folder: Path) -> dict[str, Any]:
    """The manifest, or nothing if it is absent or not ours."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    required = {"kind": str, "format_version": int, "fingerprint": str, "arrays": dict}
    whole = isinstance(manifest, dict) and all(
        isinstance(manifest.get(key), expected) for key, expected in required.items()
    )
    whole = whole and all(
        isinstance(entry, dict) and entry.get("file") in (f"{name}.npy", f"{name}.npz")
        for name, entry in manifest["arrays"].items()
    )
    return manifest if whole else {}
