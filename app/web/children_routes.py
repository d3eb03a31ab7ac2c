"""Routes for the children: their figures and badges, what is chosen for each, lists of names, and erasing."""

from collections.abc import Collection
from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import BaseModel, ConfigDict

from cocotaki.app.children import choosing, erasing
from cocotaki.app.children.choosing import Newcomer
from cocotaki.app.children.progress import Progress, progress_of_all
from cocotaki.app.children.renaming import rename
from cocotaki.app.storage import home, rescued, stores, unsaved
from cocotaki.app.storage.children import MOST_CHILDREN, Child
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.host import Host
from cocotaki.app.web.live_routes import TheHost
from cocotaki.referee.handicaps import Level
from cocotaki.referee.wording.messages import Refusal

router = APIRouter(prefix="/api")
GroupName = Annotated[str | None, Body(max_length=200)]


class Choices(BaseModel):
    """Only what is given changes. The settings check the values."""

    model_config = ConfigDict(extra="forbid")

    level: Level | None = None
    hand: int | None = None
    limit: int | str | None = None
    said_as: str = ""
    animal: str = ""


@router.get("/children")
def figures(host: TheHost) -> list[dict[str, Any]]:
    return [each.view() for each in keep_badges(host)]


@router.post("/children/read")
def read_list(
    host: TheHost, text: Annotated[str, Body(max_length=50_000)], group: GroupName = None
) -> list[dict[str, Any]]:
    """It changes nothing."""
    return choosing.proposal(host.settings, choosing.listed_names(text), group)


@router.post("/children")
def add(
    host: TheHost, children: Annotated[list[Newcomer], Body(max_length=MOST_CHILDREN)], group: GroupName = None
) -> None:
    host.do(lambda: host.change(lambda settings: choosing.with_newcomers(settings, children, group)))


@router.post("/children/{child}")
def choose(host: TheHost, child: str, choices: Choices) -> None:
    given = choices.model_dump(exclude_unset=True)
    host.do(lambda: host.change(lambda settings: choosing.chosen(settings, child, given)))


@router.post("/children/{child}/not-yet")
def turn_down(host: TheHost, child: str) -> None:
    host.do(lambda: host.change(lambda settings: choosing.not_yet(settings, child)))


@router.get("/children/{child}/taken-animals")
def taken_animals(host: TheHost, child: str) -> list[str]:
    settings = host.settings
    return [each.animal for each in choosing.companions(settings, choosing.child_with(settings, child))]


@router.post("/children/{child}/erase")
def erase(host: TheHost, child: str) -> None:
    host.do(lambda: erase_children(host, [choosing.child_with(host.settings, child)]))


@router.post("/players/rename")
def rename_child(host: TheHost, name: Annotated[str, Body()], to: Annotated[str, Body(max_length=200)]) -> None:
    def work() -> None:
        _stop_everything(host)
        host.change(lambda settings: rename(settings, name, to))

    host.do(work)


def keep_badges(host: Host) -> list[Progress]:
    """Stores those that have been earned by now. Call it before a game is deleted, and not on the host's thread."""
    progress = progress_of_all(host.settings)
    earned = {each.child.id: new for each in progress if (new := each.new_badges())}

    def with_badges(settings: Settings) -> choosing.Changes:
        children = (child for child in settings.children if child.id in earned)
        badges = {child.id: {"badges": [*dict.fromkeys([*child.badges, *earned[child.id]])]} for child in children}
        return choosing.updated(settings, badges)

    if earned:
        host.do(lambda: host.change(with_badges))
    return progress


def erase_children(host: Host, children: Collection[Child]) -> None:
    """On the host's thread."""
    _stop_everything(host)
    if unsaved.waiting() or not rescued.bring_home():
        raise Refusal("error.unsaved")
    erasing.erase_from_games(host.settings, children, host.messages.text("children.somebody"))
    host.change(lambda settings: erasing.without(settings, children))
    stores.clear_drafts()


def _stop_everything(host: Host) -> None:
    """A warm-up or a game would save the name again."""
    host.free().stop()
    if any(map(unsaved.is_played_elsewhere, home.sessions_folder().glob("*.jsonl"))):
        raise Refusal("error.playing")  # in another copy of the program
