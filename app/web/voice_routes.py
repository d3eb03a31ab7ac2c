"""Routes for the referee's natural voice, which is downloaded only when people ask for it."""

import threading

from fastapi import APIRouter

from cocotaki.app.storage import home
from cocotaki.app.web.live_routes import TheHost
from cocotaki.audio.speaking import speech
from cocotaki.common.supervision import log
from cocotaki.referee.errors import FileError
from cocotaki.referee.wording.messages import Refusal, find_language

router = APIRouter(prefix="/api/voice")
_downloading = threading.Lock()


@router.get("")
def is_lacking(host: TheHost) -> bool:
    damaged = host.rig.status["speaker"].cause == host.messages.text("voice.damaged")
    return damaged or not speech.has_natural_voice(home.speech_folder(), host.settings.language)


@router.post("")
def download(host: TheHost) -> None:
    """It answers when the voice is there. The next sentence is spoken with it."""
    with _downloading:  # a second screen waits for the first, and then finds nothing left to do
        if not is_lacking(host):
            return
        try:
            speech.fetch_voice(home.speech_folder(), find_language(host.settings.language).piper, afresh=True)
        except FileError as error:
            log.error("The voice was not downloaded: %s", error)
            raise Refusal("voice.no-download") from error
        host.do(lambda: host.rig.use_voice(None))  # the host loads it anew when it next needs one
