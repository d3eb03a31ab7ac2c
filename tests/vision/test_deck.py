import cv2
import numpy as np
import pytest
from PIL import Image
from pillow_heif import register_heif_opener
from samples import sample
from staged import builtin, stage

from cocotaki.app.bench.real_sight import cards_laid
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.drawing import hands, people
from cocotaki.datasets.drawing.paint import paste, rectangle
from cocotaki.datasets.games.tournament import seeded_table
from cocotaki.referee.errors import FileError, NewerFormatError
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.cards.detector import find_cards
from cocotaki.vision.deck import STORED_ZOOM, Deck
from cocotaki.vision.photos import read_photo
from cocotaki.vision.seeing import see
from cocotaki.vision.teaching import face_in_name, learn_deck


def photo(*cards, size=(420, 300)):
    picture = np.full((size[1], size[0], 3), (70, 110, 150), np.uint8)
    for face, corners in cards:
        paste(picture, sprites()[face], corners, (1, 1, 0.3))
    return picture


MIDDLE = rectangle((200, 150), 100, 140, 25)


def test_uncovered_cards_are_listed_the_largest_first_with_their_corners():
    under, small = rectangle((170, 150), 100, 140, -20), rectangle((350, 200), 50, 70, 100)
    cards = see(photo(("red cat", under), ("green frog", MIDDLE), ("back", small)), builtin())
    assert [card.naming.name for card in cards] == ["green frog", "back"]
    assert quads.shift(cards[0].corners, MIDDLE) < 0.015


def test_a_patterned_cloth_that_looks_like_one_large_card_hides_neither_pile():
    _, film = seeded_table(73, {})
    assert [round(quads.height(card.corners), -2) for card in find_cards(film.stage.frame(0))] == [100, 100]


def test_a_bare_table_holds_no_card():
    assert see(photo(), builtin()) == []


def test_a_scan_that_fills_the_frame_is_read():
    assert [card.naming.name for card in see(sprites()["red lion"][..., :3].copy(), builtin())] == ["red lion"]


@pytest.mark.parametrize("untaught", ["green frog", "green", "frog"])
def test_an_untaught_card_is_never_its_look_alike(untaught):
    deck = Deck([take for take in builtin().takes if untaught not in take[0]])
    assert [card.naming.name for card in see(photo(("green frog", MIDDLE)), deck)] == [None]


def test_a_half_hidden_card_is_not_sure():
    picture = photo(("green frog", MIDDLE), ("back", rectangle((175, 205), 140, 100, 25)))
    assert builtin().read(picture, MIDDLE).naming.name is None


def stroked(face):
    """The card with one stroke more, as an 8 has more than a 3."""
    sprite = sprites()[face].copy()
    height, width = sprite.shape[:2]
    ends = (width // 2, height // 2), (width // 2, height * 4 // 7)
    return cv2.line(sprite, *ends, (255, 255, 255, 255), height // 14)


def test_a_face_that_matches_only_in_part_is_not_sure():
    picture = photo()
    paste(picture, stroked("green frog"), MIDDLE)
    assert builtin().read(picture, MIDDLE).naming.confidence < 0.5


@pytest.mark.parametrize("skin", [(40, 55, 90), (170, 190, 235)])
def test_a_card_under_fingers_is_read_but_not_listed_as_uncovered(skin):
    rng, picture = np.random.default_rng(1), photo(("green frog", MIDDLE))
    limb = people.random_limb(rng, hands.modelled_hand(rng).in_tone(np.array(skin)), people.random_cloth(rng))
    paste(picture, *limb.posed(np.array([195, 165]), 200, np.zeros(2), 50).fore, (3, 3, 0.25))
    assert find_cards(picture) == []
    (found,) = find_cards(picture, most_hidden=0.5)
    assert 0.1 < found.hidden < 0.4
    assert builtin().read(picture, found.corners).naming.name == "green frog"


def test_a_card_that_a_tilted_camera_shows_wider_than_tall_is_read():
    corners = rectangle((200, 150), 100, 94, 10)
    assert builtin().read(photo(("red cat", corners)), quads.upright(corners)).naming.name == "red cat"


def test_a_deck_may_be_empty():
    assert Deck([]).faces == set()


def test_teaching_warns_of_blur_missing_faces_and_twins(tmp_path):
    table = stage()
    shown = {
        "Red Dog.JPG": "red dog",
        "red-cat.png": "red dog",
        "blue_dog.jpg": "blue dog",
        "blue-dog.2.jpg": "blue dog",
    }
    for name, face in shown.items():
        cv2.imwrite(str(tmp_path / name), table.teaching_photo(face))
    cv2.imwrite(str(tmp_path / "butterfly.jpg"), cv2.GaussianBlur(table.teaching_photo("butterfly"), (0, 0), 2))
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    deck, warnings = learn_deck(tmp_path)
    assert sorted(map(str, deck.faces)) == ["blue dog", "butterfly", "red cat", "red dog"]
    assert [warning.split(";")[0] for warning in warnings] == [
        "butterfly.jpg: the photo is blurred",
        "no photo of: blue cat",
        "no photo of the back (back.jpg)",
        "Red Dog.JPG and red-cat.png look the same",
    ]


def test_teaching_warns_of_a_lamp_in_a_card(tmp_path):
    for face in ("red dog", "blue dog", "green dog"):
        cv2.imwrite(str(tmp_path / f"{face}.png"), picture := cv2.convertScaleAbs(photo((face, MIDDLE)), alpha=0.9))
    cv2.imwrite(
        str(tmp_path / "green dog.png"), cv2.circle(picture, MIDDLE.mean(0).astype(int).tolist(), 18, (255,) * 3, -1)
    )
    assert learn_deck(tmp_path)[1][0] == "green dog.png: a lamp is mirrored in the card; take it again"


def test_teaching_warns_of_anything_over_an_animal_that_its_other_cards_show(tmp_path):
    for face in (f"{colour} {animal}" for colour in ("red", "blue", "green", "yellow") for animal in ("dog", "cow")):
        cv2.imwrite(str(tmp_path / f"{face}.png"), photo((face, MIDDLE)))
    middle = MIDDLE.mean(0).astype(int)
    spoilt = cv2.line(photo(("blue cow", MIDDLE)), middle - 8, middle + 90, (140, 170, 220), 24)
    cv2.imwrite(str(tmp_path / "blue cow.png"), spoilt)
    warnings = [warning.split(";")[0] for warning in learn_deck(tmp_path)[1] if ".png" in warning]
    assert warnings == ["blue cow.png: the animal looks otherwise on its other cards"]


@pytest.mark.parametrize("suffix", ["jpg", "heic", "png"])
def test_a_phone_photo_is_turned_upright(tmp_path, suffix):
    register_heif_opener()
    picture, exif = photo(("red cat", MIDDLE)), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(picture[..., ::-1])).save(path := tmp_path / f"Zoë's card.{suffix}", exif=exif.tobytes())
    assert np.abs(read_photo(path).astype(int) - picture).mean() < 4


def test_a_damaged_or_newer_deck_is_refused(tmp_path):
    builtin().save(path := tmp_path / "deck.npz")
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(FileError, match="damaged"):
        Deck.load(path)
    np.savez(path, format=1, names=["red cat"], pictures=np.zeros((1, 9, 9, 3), np.uint8))
    with pytest.raises(FileError, match="damaged"):
        Deck.load(path)
    np.savez(path, format=2)
    with pytest.raises(NewerFormatError):
        Deck.load(path)


@pytest.fixture(scope="module")
def uno():
    return learn_deck(sample("data/uno/learn"))[0]


def test_a_real_three_is_not_named_after_an_eight(uno):
    eight = learn_deck(sample("data/uno/look-alike"))[0]
    deck = Deck([take for take in uno.takes if "three" not in take[0]] + eight.takes)
    paths = sorted(sample("data/uno/test").glob("blue-three*"))
    assert [see(read_photo(path), deck)[0].naming.name for path in paths] == [None] * 3


def test_no_real_card_is_taken_for_another_while_teaching(uno):
    assert [uno.takes_like(card) for card in uno.templates] == [[index] for index in range(20)]


def test_real_photos_are_read_from_one_photo_a_face(uno):
    paths = sorted(sample("data/uno/test").iterdir())[::4]
    assert [see(read_photo(path), uno)[0].naming.name for path in paths] == [face_in_name(path) for path in paths]


def test_real_hands_lay_four_cards_and_nudge_one():
    assert len(cards_laid(sample("data/four-cards-laid.mp4"))) == 4


def framed(face, border, contrast):
    """A small, faint drawing inside a bold border."""
    card = np.full((224, 160, 3), 235, np.uint8)
    card[16 + border : 208 - border, 16 + border : 144 - border] = ground = (60, 60, 170)
    drawing = cv2.resize(sprites()[face][..., :3], (128, 192), interpolation=cv2.INTER_AREA)[56:136, 24:104]
    card[77:147, 45:115] = cv2.resize(ground + contrast * (drawing - drawing.mean((0, 1))), (70, 70)).clip(0, 255)
    return card


def test_a_faint_drawing_is_told_by_itself_and_not_by_the_width_of_its_border():
    faces = [face for face in sprites() if face.startswith("red ")]
    deck = Deck([(face, framed(face, 5 + 3 * (index % 2), 0.5)) for index, face in enumerate(faces)])
    seen = [cv2.resize(framed(face, 8 - 3 * (index % 2), 0.15), flat.SIZE) for index, face in enumerate(faces)]
    assert [faces[deck.matches(cv2.GaussianBlur(card, (0, 0), 1))[0].index] for card in seen] == faces


@pytest.mark.parametrize("mirrored_in", ["the card", "its photo"])
def test_a_lamp_that_is_mirrored_in_a_card_is_no_mark_on_it(mirrored_in):
    plain = photo(("green frog", MIDDLE)) // 2
    spot = cv2.GaussianBlur(cv2.circle(np.zeros_like(plain), (196, 148), 5, (255,) * 3, -1), (0, 0), 2)
    taught, seen = (plain, cv2.add(plain, spot))[:: 1 if mirrored_in == "the card" else -1]
    others = [take for take in builtin().takes if take[0] != "green frog"]
    deck = Deck([*others, ("green frog", flat.flatten(taught, MIDDLE, STORED_ZOOM))])
    assert deck.read(seen, MIDDLE).naming.name == "green frog"
