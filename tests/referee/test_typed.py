import pytest
from hypothesis import given
from hypothesis import strategies as st

from cocotaki.common.files import read_text
from cocotaki.referee.errors import FileError
from cocotaki.referee.typed import judge

CLEAN = """# a game
players: Zoë, Mary Ann, Mary
start: blue cow
Zoë plays blue dog saying dog, last card
Mary Ann draws
Mary plays red dog saying dog
"""


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\nZoë", "\nZoe\u0308").encode(),
        CLEAN.replace(" ", " \t\u00a0").encode(),
        CLEAN.replace(
            "\nZoë plays blue dog saying dog, last card", "\nZOË Plays Blue-Dog SAYING Dog,Last-Card # well done"
        ).encode(),
    ],
)
def test_ordinary_files_read_like_clean_ones(tmp_path, data):
    (tmp_path / "game.txt").write_bytes(data)
    result = judge(read_text(tmp_path / "game.txt")).as_json()
    assert result["hands"] == {"Zoë": 7, "Mary Ann": 9, "Mary": 11}
    assert result["fines"] == [
        {"at": 6, "player": "Mary", "mistake": "sound-on-silent", "cards": 4, "by": "referee", "told_at": None}
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "'players:' line is missing"),
        ("players: Ann\nstart: red cow", "line 1: a game takes 2 to 10"),
        ("players: Ann, ann\nstart: red cow", "line 1: two players"),
        ("players: A, B\nA draws", "line 2: a 'start:' line must come"),
        ("players: A, B\nstart: pink cow", "line 2: 'pink cow' is not a card"),
        ("players: A, B\nstart: red cow\nhand: 0", "line 3: the hand"),
        ("players: A, B\nstart: red cow\nrules: fourth-sheep", "line 3: there is no rule 'fourth-sheep'"),
        ("players: A, B\nstart: red cow\nstart: red dog", "line 3: 'start:' is given twice"),
        ("players: A, B\nstart: red cow\nC draws", "line 3: 'C' is not one of the players"),
        ("players: A, B\nstart: red cow\nA accuses C", "line 3: 'C' is not one of the players"),
        ("players: A, B\nstart: red cow\nA sings", "line 3: cannot read"),
        ("players: A, B\nstart: red cow\nA plays dog", "line 3: .* needs a colour"),
        ("players: A, B\nstart: red cow\nA plays red butterfly", "line 3: .* has no colour"),
        ("players: A, B\nstart: red cow\nA plays red dog sayin dog", "line 3: .* is not a card"),
        ("players: A, B\nstart: red cow\nA plays red dog saying", "line 3: what was said is missing"),
        ("players: A, B\nstart: red cow\nA draws\nhand: 3", "line 4: .* before the first act"),
        ("players: A, B\nhand: 1\nstart: red cow\nA plays red dog\nB draws", "line 5: the game is over"),
    ],
)
def test_errors_name_the_file_the_line_and_the_cause(text, complaint):
    with pytest.raises(FileError, match=f"^game.txt.*{complaint}"):
        judge(text, "game.txt")


WORDS = [
    "A",
    "B",
    "plays",
    "draws",
    "says",
    "saying",
    "accuses",
    "red",
    "frog",
    "butterfly",
    ",",
    "#",
    "hand:",
    "\n",
    "\nA ",
    "{}",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=12))
def test_any_text_is_judged_or_refused_with_its_line(words):
    try:
        assert set(judge("players: A, B\nstart: red cow\n" + " ".join(words)).standing.hands) == {"A", "B"}
    except FileError as error:
        assert ", line " in str(error)


@pytest.mark.parametrize(
    ("encoding", "one", "other"),
    [
        ("cp1255", "נועה", "דני"),
        ("cp1250", "Łucja", "Paweł"),
        ("cp1250", "Jiří", "Tomáš"),
        ("cp1251", "Маша", "Петя"),
        ("cp1253", "Νίκος", "Ελένη"),
        ("cp1252", "Jürgen", "Søren"),
        ("mac-roman", "Zoë", "Jürgen"),
        ("utf-8", "A+AGE-B", "~{AB~}"),
    ],
)
@pytest.mark.parametrize("rounds", [1, 30])
def test_names_are_read_in_the_code_page_of_their_language(tmp_path, encoding, one, other, rounds):
    text = f"players: {one}, {other}\nstart: blue cow\n" + f"{one} draws\n{other} draws\n" * rounds
    (tmp_path / "game.txt").write_bytes(text.encode(encoding))
    assert list(judge(read_text(tmp_path / "game.txt")).standing.hands) == [one, other]


def test_a_name_that_first_comes_far_down_is_read_too(tmp_path):
    (tmp_path / "game.txt").write_text(text := "# nothing yet\n" * 20_000 + CLEAN, "utf-8", newline="")
    assert read_text(tmp_path / "game.txt") == text
