"""Tries a native library in a process of its own, since some end the whole process instead of raising an error."""

import subprocess
import sys

_SURVIVED = "survived"
_PATIENCE = 60.0  # seconds


def crash_of(statements: str, *arguments: str) -> str | None:
    """The last words of a Python that dies or hangs on this line of code. None if it lives, even to raise an error."""
    program = f"import sys\ntry:\n    {statements}\nfinally:\n    print('{_SURVIVED}', flush=True)"
    command = [sys.executable, "-P", "-c", program, *arguments]
    try:
        child = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=_PATIENCE
        )
    except subprocess.TimeoutExpired:
        return "it hangs"
    if _SURVIVED in child.stdout:
        return None
    return child.stderr.strip().rpartition("\n")[2] or f"exit status {child.returncode}"
