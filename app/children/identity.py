"""Which child each player of a game is. New logs say so, and the players of older ones are found by name."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from cocotaki.app.review import summary
from cocotaki.app.storage.animals import at_one_table
from cocotaki.app.storage.children import Child, unnumbered
from cocotaki.app.storage.settings import Settings
from cocotaki.referee.history.aliasing import aliased
from cocotaki.referee.records import Identity, Introduced, Record, Standing, identities
from cocotaki.referee.session import Session, SessionWriter


def players_of(session: Session) -> list[str]:
    """With those who joined."""
    return list(dict.fromkeys([*session.header.game.players, *_standing_players(session.records)]))


class Register:
    """The remembered children, arranged for looking up the players of many games."""

    def __init__(self, settings: Settings) -> None:
        self.by_id = {child.id: child for child in settings.children}
        self._groups = [set(group.children) for group in settings.groups]
        # By name, whoever has had it or the same with a number. The first to have had it comes first.
        self._namesakes: dict[str, dict[str, Child]] = {}
        for spelling in (str, unnumbered):
            had = [(turn, spelling(name), each) for each in settings.children for turn, name in enumerate(each.names)]
            for _, name, child in sorted(had, key=lambda each: each[0]):
                self._namesakes.setdefault(name, {}).setdefault(child.id, child)

    def children(self, players: Collection[str], ids: Mapping[str, str | None]) -> dict[str, Child]:
        """By player, for those who are known. `ids` are what the log says, and None there is an erased child."""
        found = {player: self.by_id.get(ids[player] or "") for player in players if player in ids}
        for player in (player for player in players if player not in ids):
            child = self._by_name(player, players)
            found[player] = None if child in found.values() else child
        return {player: child for player in players if (child := found[player])}

    def children_in(self, session: Session) -> dict[str, Child]:
        return self.children_of(players_of(session), identities(session.records), session.header.simulated)

    def children_of(
        self, players: Collection[str], logged: Mapping[str, Identity], simulated: bool
    ) -> dict[str, Child]:
        """A simulated player is nobody's child."""
        return {} if simulated else self.children(players, {player: own.id for player, own in logged.items()})

    def animals(self, players: Collection[str], logged: Mapping[str, Identity], simulated: bool) -> dict[str, str]:
        """By player: the animal that he had, or in an older log the one that he has now."""
        had = self.children_of(players, logged, simulated) | dict(logged)
        return at_one_table({player: had[player].animal if player in had else None for player in players})

    def _by_name(self, player: str, players: Collection[str]) -> Child | None:
        """The first who had the name, unless the other players are all in a namesake's group and not in his."""
        namesakes = list(self._namesakes.get(player.casefold(), {}).values())
        others = [own.keys() for each in players if each != player and (own := self._namesakes.get(each.casefold()))]
        theirs = [group for group in self._groups if others and all(group & ids for ids in others)]
        if len(among := [child for child in namesakes if any(child.id in group for group in theirs)]) == 1:
            return among[0]
        return next((child for child in namesakes if player.casefold() in child.names), None)


class Introducer:
    """Tells the log of an open game who its players are, and remembers that."""

    def __init__(self, log: SessionWriter, earlier: Sequence[Record] = ()) -> None:
        """`earlier` is what a resumed game had stored, in which the children may have had other names."""
        self._log, self._known, self._older = log, identities(earlier), _standing_players(earlier)

    def introduce(self, players: Collection[str], settings: Settings) -> list[Child]:
        """Returns the children whom the log did not know yet."""
        older = Register(settings).children(self._older, {player: own.id for player, own in self._known.items()})
        unknown = (player for player in players if player not in self._known)
        found = {player: older.get(player) if player in self._older else settings.child(player) for player in unknown}
        if new := {player: child for player, child in found.items() if child}:
            animals = at_one_table({player: own.animal for player, own in (self._known | new).items()})
            record = Introduced({player: Identity(child.id, animals[player]) for player, child in new.items()})
            self._known |= record.players
            self._log.append([record])
        return list(new.values())

    def name_today(self, player: str, settings: Settings) -> str | None:
        """None if he has been erased."""
        if (own := self._known.get(player)) is None:
            return player
        return next((child.name for child in settings.children if child.id == own.id), own.id and player)


def animals_in(session: Session, settings: Settings) -> dict[str, str]:
    return Register(settings).animals(summary.players(session), identities(session.records), session.header.simulated)


def under_todays_names(session: Session, settings: Settings) -> Session:
    """As it is, if two of its players would get one name."""
    children, players = Register(settings).children_in(session), players_of(session)
    names = {player: child.name for player, child in children.items() if child.name != player}
    is_clear = len({names.get(player, player) for player in players}) == len(players)
    return aliased(session, names) if names and is_clear else session


def _standing_players(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(player for each in records if isinstance(each, Standing) for player in each.hands))
