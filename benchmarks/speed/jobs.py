"""What is timed: one system doing one thing to one sample."""

from typing import NamedTuple

COMMAND = "command"


class Job(NamedTuple):
    system: str
    """A distribution's name, `ctakes` or `stdlib`."""
    mode: str
    sample: str
    """An input's name. It has the folder `many` and, except for training, `first` and `one`."""
    call: str
    """A worker's `module.function` or COMMAND, and the arguments. `{name}` is an input's path."""
    less: str = ""
    """How a peer's work falls short of ours."""
    needs: tuple[str, ...] = ()
    """Further distributions."""
