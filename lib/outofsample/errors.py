"""The errors that the library raises on purpose."""

import sys


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the remedy."""


class BuildError(RuntimeError):
    """A chapter, a check or the site failed. The message says where."""


def needs_extra(work: str, extra: str) -> str:
    """Say which optional packages `work` needs, and how to add them to this very Python."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f'{work} needs the extra "{extra}". Run: {python} -m pip install "outofsample[{extra}]"'
