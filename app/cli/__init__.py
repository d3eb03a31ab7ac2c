"""The `cocotaki` command: its options, the terminal, the keyboard and the doctor.

It may import all of `app`. Only `bench` and `__main__` import it.
"""

import io
import os
import sys

import typer

from cocotaki.app.storage import rescued, stores
from cocotaki.app.storage.diagnostics import keep_log
from cocotaki.common.files import NO_ROOM
from cocotaki.common.supervision import log
from cocotaki.referee.errors import InputError

BAD_INPUT = 2
VISUAL_CPP = "https://aka.ms/vs/17/release/vc_redist.x64.exe"


def main() -> None:
    # Small pictures and matrices gain nothing from more threads, and idle ones spin. Set before numpy and OpenCV load.
    for variable, value in (
        ("OPENBLAS_NUM_THREADS", "1"),
        ("OPENCV_FOR_THREADS_NUM", "1"),
        ("OPENCV_LOG_LEVEL", "OFF"),
        ("OPENCV_FFMPEG_LOGLEVEL", "-8"),
    ):
        os.environ.setdefault(variable, value)
    if sys.platform == "linux" and sys.stderr:
        # While PortAudio looks for devices, descriptor 2 leads nowhere, and our own lines must not go with it.
        sys.stderr = open(os.dup(2), "w", buffering=1, encoding=sys.stderr.encoding)  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a terminal that cannot show a name must not end the game
    stores.keep_private()
    stores.clear_drafts()
    rescued.bring_home()
    keep_log()
    try:
        _run()
    except Exception:
        log.exception("The command has failed.")
        raise


def _flush_output() -> None:
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        # Python would try once more as it exits, and fail with a status of its own.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in NO_ROOM:
            raise


def _lack_of_runtime(error: ImportError) -> str:
    """Windows does not say which library is missing. onnxruntime needs one of Visual C++, and a recent one."""
    from cocotaki.referee.edition import rulebook
    from cocotaki.referee.wording.messages import Messages, languages

    # In every language, since reading the family's choice would load those libraries again.
    advice = (Messages(rulebook(), each.code).text("doctor.no-runtime", url=VISUAL_CPP) for each in languages())
    return "\n\n".join([f"cocotaki: {error}", *advice])


def _run() -> None:
    try:
        from cocotaki.app.cli.commands import app
        from cocotaki.app.cli.rescue import rescue_unsaved_games

        try:
            app()
        finally:
            rescue_unsaved_games()
            _flush_output()
    except InputError as error:
        typer.echo(f"cocotaki: {error}", err=True)
        sys.exit(BAD_INPUT)
    except OSError as error:
        if error.filename is None and error.errno not in NO_ROOM:
            raise
        typer.echo(f"cocotaki: {error.filename or 'standard output'}: {error.strerror}", err=True)
        sys.exit(BAD_INPUT)
    except ImportError as error:
        if str(error).startswith("DLL load failed"):
            sys.exit(_lack_of_runtime(error))
        if not str(error).startswith(("libGL", "libgthread", "libglib")):
            raise
        sys.exit(f"cocotaki: {error}. On Debian or Ubuntu, run: sudo apt-get install libgl1 libglib2.0-0")
