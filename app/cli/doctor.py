"""`cocotaki doctor`: tries each part, and says how to mend what fails."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from cocotaki.app.cli.options import AsJson

BROKEN = 1
COLOURS = {"ok": typer.colors.GREEN, "warning": typer.colors.YELLOW, "broken": typer.colors.RED}


def doctor(
    camera: Annotated[str | None, typer.Option(help="A webcam's name or number, or a stream's URL.")] = None,
    microphone: Annotated[str | None, typer.Option(help="Part of the microphone's name.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check the camera, microphone, speaker, models and data."""
    from cocotaki.app.cli.doctor_checks import Checks

    checks, findings = Checks(camera, microphone, aloud=not as_json), []
    for finding in checks.run():
        findings.append(finding)
        if not as_json:
            verdict = typer.style(f"{checks.text(f'doctor.{finding.verdict}'):9}", fg=COLOURS[finding.verdict])
            typer.echo(f"{verdict} {finding.text}")
    if as_json:
        typer.echo(json.dumps([asdict(finding) for finding in findings]))
    if any(finding.verdict == "broken" for finding in findings):
        raise typer.Exit(BROKEN)
