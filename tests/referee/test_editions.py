"""The shipped editions, typed and at a table, and a family's own files."""

from dataclasses import replace

import numpy as np
import pytest
from observed import CALLS, drew, heard, laid, taken_back

from cocotaki.referee.acts import Accuse, Penalise
from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Mistake, rulebook
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import InputError
from cocotaki.referee.history.transcript import typed_game
from cocotaki.referee.observations import Opened
from cocotaki.referee.records import Amended, Clock, Header, Ordered
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Fine
from cocotaki.referee.session import Session, SessionWriter
from cocotaki.referee.state import Game, parse_rules
from cocotaki.referee.typed import judge
from cocotaki.referee.wording.messages import Messages
from cocotaki.referee.wording.phrases import spoken

PLAYERS = ("Ann", "Ben", "Cy", "Dee")
ROUND = "Ann plays red donkey; Ben draws; Cy plays red donkey; "


def fines(outcome):
    return "; ".join(
        f"{fine['player']} {fine['mistake']} {'warned' if fine.get('warning') else fine['cards']}"
        for fine in outcome.as_json()["fines"]
    )


def typed(edition, moves, rules="", hand=8):
    head = f"players: {', '.join(PLAYERS)}; edition: {edition}; rules: {rules}; hand: {hand}; start: red cow; "
    return judge((head + moves).replace("; ", "\n"))


def watched(edition, *inputs, rules="", hand=8, **header):
    """The referee after these inputs, and all that it logged."""
    game = Game(PLAYERS, hand, parse_rules(rules, edition), edition, timed=True)
    referee, records = Referee(Header(game, CALLS, edition.windows, heard_well=PLAYERS, **header)), []
    ticks = [Clock(at, at, at) for at in np.arange(0, inputs[-1].at + 10, 0.25).tolist()]
    for item in sorted([Opened(0, {"blue cow": 1.0}), *inputs, *ticks], key=lambda item: item.at):
        records += referee.take(item)
    return referee, records


@pytest.mark.parametrize(
    ("rules", "moves", "expected", "following"),
    [
        ("", "Ann plays red dog; Ann plays red dog", "Ann out-of-turn 2", "Ben"),
        ("", "Ann plays butterfly; Ann plays red dog", "Ann out-of-turn 2", "Ben"),
        ("", "Ann plays red rooster saying cocotaki; Ben plays blue rooster saying rooster", "", "Cy"),
        ("", "Ann plays red rooster", "Ann no-sound 2", "Ben"),
        ("", "Ann plays red rooster saying rooster", "Ann wrong-sound 2", "Ben"),
        ("", "Ann plays red lion; Ben plays blue lion saying lion; Cy plays blue bee saying bee", "", "Dee"),
        ("", "Ann plays red lion saying lion", "Ann sound-on-silent 2", "Ben"),
        ("", "Ann plays red donkey; Ben plays red cat", "", "Cy"),
        ("rooster-skips", "Ann plays red rooster saying cocotaki", "", "Cy"),
        ("lion-reverses", "Ann plays red lion; Dee plays red cat", "", "Cy"),
        ("lion-reverses", "Ann plays red lion; Dee plays red lion", "", "Ann"),
        ("several-cards", "Ann plays red dog; Ann plays blue dog saying dog", "", "Ben"),
        ("donkey-round", ROUND + "Dee plays red cat; Ann plays red cat", "Dee not-donkey 2", "Ben"),
        ("donkey-round", ROUND + "Dee plays red donkey; Ann plays red cat; Ben plays red dog", "", "Cy"),
        ("donkey-round", ROUND + "Dee draws; Ann plays red donkey; Ben plays red dog", "Ben not-donkey 2", "Cy"),
        ("donkey-round, several-cards", ROUND + "Dee plays red donkey; " * 2 + "Ann plays red cat", "", "Ben"),
    ],
)
def test_amigo_typed(rules, moves, expected, following):
    outcome = typed("amigo", moves, rules)
    assert (fines(outcome), outcome.standing.next) == (expected, following)


def test_a_donkey_round_costs_one_card_however_many_donkeys_lie():
    assert typed("amigo", ROUND + "Dee draws", "donkey-round").standing.hands == {"Ann": 7, "Ben": 9, "Cy": 7, "Dee": 9}


@pytest.mark.parametrize(
    ("moves", "expected", "following"),
    [
        ("Ann plays blue cow; Ben plays green cow", "Ann no-sound warned; Ben no-sound warned", "Cy"),
        ("Ann plays blue cow; Ann plays green cow", "Ann no-sound warned; Ann no-sound 2", "Ben"),
        ("Ann plays blue dog; Ann plays red dog", "Ann no-match 0", "Ben"),
        ("Ann plays blue dog; Ben plays red dog", "Ann no-match 0", "Cy"),
        ("Ann plays blue dog; Ann plays blue cow", "Ann no-match 0; Ann no-sound warned", "Ben"),
        ("Cy plays red dog; Ann plays red dog", "Cy out-of-turn warned", "Ben"),
        ("Ann plays red frog saying frog", "Ann sound-on-silent warned", "Cy"),
        ("Ann plays red donkey; Ben plays red cat; Ben plays red donkey", "Ben not-donkey warned", "Cy"),
        ("Ann plays blue cow; Ben accuses Ann", "Ann no-sound warned", "Ben"),
    ],
)
def test_gentle_typed(moves, expected, following):
    outcome = typed("gentle", moves)
    assert (fines(outcome), outcome.standing.next) == (expected, following)


def test_a_forgotten_last_card_is_warned_of_once():
    outcome = typed("gentle", "Ann plays red frog; Cy draws; Dee draws; Ann plays red cat", hand=2)
    assert (fines(outcome), outcome.standing.winner) == ("Ann no-last-card warned", "Ann")


ROOSTER = [laid(3, "Ann", "red cow"), laid(8, "Ben", "red rooster")]
MISMATCH = [laid(3, "Ann", "red dog"), taken_back(7, "Ann")]
FORGOT = laid(3, "Ann", "blue dog")
MIAOWS, MIAOWS_AGAIN = (FORGOT, heard(3, "cat")), (laid(12, "Ann", "green dog"), heard(12, "cat"))


@pytest.mark.parametrize(
    ("edition", "inputs", "expected"),
    [
        ("amigo", [laid(3, "Ann", "red cow"), laid(4.5, "Ann", "green cow"), heard(4.5, "cow")], "Ann out-of-turn 2"),
        ("amigo", [*ROOSTER, heard(8, "cocotaki")], ""),
        ("amigo", [*ROOSTER, heard(8, "talk")], ""),  # the call was never taught, so any voice may be it
        ("amigo", ROOSTER, "Ben no-sound 2"),
        ("gentle", [FORGOT, heard(6.5, "dog")], ""),
        ("gentle", [laid(3, "Ann", "red cow"), heard(6.5, "cow")], ""),
        ("gentle", [*MIAOWS, *MIAOWS_AGAIN], "Ann wrong-sound warned; Ann wrong-sound 2"),
        ("gentle", [*MISMATCH, laid(20, "Ann", "red cow"), laid(25, "Ben", "red cat")], "Ann no-match 0"),
        ("gentle", [*MISMATCH, drew(20, "Ann"), laid(25, "Ben", "red cow")], "Ann no-match 0"),
        ("gentle", [*MISMATCH, laid(20, "Ben", "red cow")], "Ann no-match 0"),
        (
            "gentle",
            [laid(3, "Ben", "red cow"), taken_back(4, "Ben"), laid(5, "Ann", "red cow"), laid(9, "Ben", "blue cow")],
            "Ben out-of-turn warned; Ben no-sound 2",
        ),
        ("gentle", [Ordered(3, Penalise("Ann", Mistake.NO_SOUND))], "Ann no-sound 2"),
    ],
)
def test_at_a_table(edition, inputs, expected):
    assert fines(watched(load_edition(edition), *inputs)[0].outcome) == expected


def test_the_clock_and_a_quiet_referee_warn_first_too():
    gentle = load_edition("gentle")
    assert fines(watched(gentle, laid(3, "Ann", "red cow"), hand=2)[0].outcome) == "Ann no-last-card warned"
    moves = FORGOT, laid(9, "Ben", "red dog"), Ordered(15, Accuse("Cy", "Ann"))
    assert fines(watched(gentle, *moves, quiet=True)[0].outcome) == "Ann no-sound warned"


def test_an_overruled_warning_is_not_used_up():
    referee, _ = watched(load_edition("gentle"), *MIAOWS, Amended(9, 3, no_fine=True), *MIAOWS_AGAIN)
    assert [(fine["at"], fine["cards"]) for fine in referee.outcome.as_json()["fines"]] == [(12, 0)]


def test_a_warning_is_spoken_as_one():
    said = spoken(Messages(rulebook()), Fine("Ann", Mistake.OUT_OF_TURN, 0, warning=True))
    assert said == ["Uh-oh, Ann.", "It was not your turn.", "Pick it up.", "That is only a warning."]


def test_uno_has_a_symbol_of_its_own_for_every_animal():
    uno = load_edition("uno")
    assert set(uno.symbols) == {*uno.animals, uno.wild}
    assert len(set(uno.symbols.values())) == len(uno.symbols)


def test_a_session_replays_when_its_edition_file_is_gone(tmp_path):
    (path := tmp_path / "ours.toml").write_text('based_on = "amigo"\nfine = 3\nwarnings = 1')
    moves = laid(3, "Ann", "blue lion"), laid(9, "Dee", "red lion"), laid(14, "Ann", "red cow"), heard(14, "cow")
    referee, records = watched(load_edition(str(path)), *moves, rules="lion-reverses")
    writer = SessionWriter(tmp_path, "game", referee.header)
    writer.append(records)
    path.unlink()
    stored = Session.read(writer.path)
    assert stored.header == referee.header
    replayed = Referee.replay(stored.header, stored.records).outcome
    assert (fines(replayed), replayed) == ("Ann no-sound warned; Ann sound-on-silent 3", stored.outcome)


def test_a_session_is_typed_out_with_its_edition():
    referee, records = watched(load_edition("amigo"), *ROOSTER, rules="rooster-skips")
    assert fines(judge(typed_game(Session(referee.header, tuple(records))))) == "Ben no-sound 2"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_house_rules_are_read_as_people_write_them(tmp_path, encoding):
    text = 'Based-On = "Rulebook"\r\nSKIPS =\xa0“none”\r\n[Fines]\r\nNo_Match = "1"\r\n[calls]\r\n"Blue Dog" = "Yap"'
    (tmp_path / "Zoë.TOML").write_bytes(text.encode(encoding))
    edition = load_edition("zoë", tmp_path)
    changes = {"name": "zoë", "skips": None, "fines": {"no-match": 1}, "calls": {"blue dog": "yap"}}
    assert edition == rulebook().changed(changes)
    assert edition.call_for(Card.parse("blue lion")) == "greeting"
    assert list(edition_files(tmp_path)) == ["rulebook", "amigo", "gentle", "uno", "zoë"]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('skip = "frog"', "line 2: 'skip' is not a key; did you mean 'skips'?"),
        ('skips = "forg"', "line 2: 'forg' is not one of the animals"),
        ("fine = -1", "line 2: 'fine' should be greater than or equal to 0, not -1"),
        ("fine = true", "line 2: 'fine' should be a valid integer"),
        ('silent_colour = "pink"', "line 2: 'silent_colour' should be 'red', 'yellow', 'green' or 'blue'"),
        ('never_silent = "lion"', "line 2: 'never_silent' should be a list"),
        ("[fines]\nno-mach = 1", "line 3: 'no-mach' is not a key; did you mean 'no-match'?"),
        ("[windows]\ncall_after = 60", "line 3: 'call_after' should be less than or equal to 10"),
        ('[calls]\n"pink dog" = "yap"', "line 3: 'pink dog' is not a card"),
        ('[options.ours]\nreverses = "pig"', "line 3: 'pig' is not one of the animals"),
        ("skips = frog", "this is not TOML: Invalid value (at line 2"),
        ("format = 2", "update Cocotaki"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(tmp_path, line, complaint):
    (path := tmp_path / "ours.toml").write_text(f'based_on = "rulebook"\n{line}\n')
    with pytest.raises(InputError, match=r"ours\.toml") as refusal:
        load_edition(str(path))
    assert complaint in str(refusal.value)


def test_an_unknown_edition_or_option_lists_the_known_ones():
    with pytest.raises(InputError, match="one of rulebook, amigo, gentle, uno"):
        load_edition("amiga")
    with pytest.raises(InputError, match=r"no rule 'third-sheep' \(there are: rooster-skips"):
        replace(Game(PLAYERS, 8, frozenset({"third-sheep"})), edition=load_edition("amigo"))
