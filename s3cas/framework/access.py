"""File permissions that keep output as private as the notes that it is made from."""

import os
import stat
import sys
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

EVERYONE, GROUP, OWNER = 0o777, 0o770, 0o700
"""Masks of permission bits, by who may read. The umask can only take more away."""


def shared_access(notes: Iterable[Path], output: Path) -> int:
    """The widest mask under which `output` is closed to whoever cannot read one of the notes.

    A closed folder protects the notes in it, unless the output lies in that folder too.
    """
    if os.name != "posix":
        return EVERYONE  # Windows has no such bits. A new file inherits its folder's permissions.
    output = output.resolve()
    shared_folders, group = {output, *output.parents}, _group_of_new_files(output)

    def readers(status: os.stat_result, others_bit: int, group_bit: int) -> int:
        in_group = status.st_mode & group_bit
        if in_group and status.st_mode & others_bit:
            return EVERYONE
        return GROUP if in_group and status.st_gid == group else OWNER

    @lru_cache(maxsize=256)
    def through(folder: Path) -> int:
        real = folder.resolve()
        mask = EVERYONE
        for each in {real, *real.parents} - shared_folders:
            mask &= readers(each.stat(), stat.S_IXOTH, stat.S_IXGRP)
        return mask

    mask = EVERYONE
    for note in notes:
        try:
            real = note.resolve() if note.is_symlink() else note
            mask &= readers(real.stat(), stat.S_IROTH, stat.S_IRGRP) & through(real.parent)
        except (OSError, RuntimeError):  # A broken or circular link, which its reader reports.
            continue
        if mask == OWNER:
            break
    return mask


def _group_of_new_files(output: Path) -> int:
    folder = next(each for each in (output, *output.parents) if each.is_dir()).stat()
    inherited = folder.st_mode & stat.S_ISGID or sys.platform != "linux"
    return folder.st_gid if inherited else os.getegid()
