"""Routes for "This was wrong": the file, and its preview. Both are made anew each time, and neither is stored."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response

from cocotaki.app.review.complaint import Aliases, Complaint, Wishes, disputed
from cocotaki.app.storage import clips, home
from cocotaki.app.web.live_routes import TheHost
from cocotaki.referee.records import Verdict
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import Messages, clock

TheWishes = Annotated[Wishes, Query()]

router = APIRouter(prefix="/api/complaints/{name}")


@router.get("/preview")
def preview(host: TheHost, name: str, wishes: TheWishes) -> dict[str, Any]:
    complaint = Complaint(name, wishes, host.settings.children)
    session, files = complaint.session, complaint.files()
    messages = Messages(session.header.game.edition, host.settings.language)
    verdicts = dict.fromkeys(record for record in session.records if isinstance(record, Verdict))
    return {
        "aliases": list(complaint.aliases.by_name.items()),
        "note": complaint.cover.note,
        "disputed": [messages.told(verdict) for verdict in disputed(session.records, wishes.at)],
        "log": [f"{clock(verdict.at).strip()} {messages.told(verdict)}" for verdict in verdicts],
        "files": {file: len(data) for file, data in files.items()},
        "clips": [clip.path.name for clip in complaint.chosen_clips() if clip.path.suffix == clips.CLIP],
        "may_show_people": any(clip.shows_people for clip in complaint.offered_clips()),
    }


@router.get("/note")
def note(host: TheHost, name: str, wishes: TheWishes) -> str:
    """Just as the file would hold it, and quickly enough to follow the typing."""
    return Aliases(Session.salvage(home.session_path(name))).in_text(wishes.note, host.settings.children)


@router.get("/clips/{file}")
def clip(name: str, file: str, wishes: TheWishes) -> Response:
    """Just as the file would hold it."""
    for each in Complaint(name, wishes).chosen_clips():
        if each.path.name == file and each.path.suffix == clips.CLIP:
            return Response(each.data(wishes.sound), media_type="video/mp4")
    raise HTTPException(404)


@router.get("/file")
def file(host: TheHost, name: str, wishes: TheWishes) -> Response:
    headers = {"content-disposition": "attachment; filename=cocotaki-report.zip"}
    (complaint := Complaint(name, wishes, host.settings.children)).protect_clips()
    return Response(complaint.archive(), headers=headers, media_type="application/zip")
