"""`cocotaki voices learn` and `cocotaki hear`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cocotaki.app import home


def learn_voices(
    name: Annotated[str, typer.Argument(help="What to call this set of voices.")],
    clips: Annotated[Path, typer.Option(help="A folder of clips named CALL__SPEAKER__TAKE, such as cow__ann__1.wav.")],
) -> None:
    """Teach the referee how your table makes each call. Two takes of each are enough."""
    from cocotaki.audio.voices import Voices

    path = home.voices_path(name)
    voices, warnings = Voices.learn(clips)
    voices.save(path)
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)
    typer.echo(f"Learned '{name}' from {len(voices.takes)} takes. It knows: {', '.join(sorted(voices.calls))}.")


def hear(
    clips: Annotated[list[str], typer.Argument(help="Sound files: wav, flac, ogg, mp3 or m4a.")],
    voices: Annotated[str | None, typer.Option(help="Taught voices; without them, the built-in English calls.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each clip.")] = False,
) -> None:
    """Name the call in each clip."""
    from cocotaki.audio.clips import read_clip
    from cocotaki.audio.recogniser import Recogniser
    from cocotaki.audio.verdict import verdict_on

    recogniser = Recogniser(home.load_voices(voices))
    # Nothing is printed until every clip has been read, so that a bad one leaves no half answer.
    verdicts = [verdict_on(read_clip(Path(clip)), recogniser) for clip in clips]
    for clip, verdict in zip(clips, verdicts, strict=True):
        if as_json:
            fields = {"voice": verdict.voice, "call": verdict.call, "confidence": round(verdict.confidence, 3)}
            typer.echo(json.dumps({"file": clip, **fields, "speaker": verdict.speaker}))
        else:
            what = verdict.call or ("a voice, but no call that I am sure of" if verdict.voice else "no voice")
            who = f", by {verdict.speaker}" if verdict.speaker else ""
            typer.echo(f"{clip}: {what}{who} ({verdict.confidence:.0%})")
