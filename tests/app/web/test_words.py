import re
from pathlib import Path
from typing import get_args

from cocotaki.app import web
from cocotaki.app.review import summary
from cocotaki.audio.voices import Fault
from cocotaki.referee.edition import Mistake, rulebook
from cocotaki.referee.rulings import Unclear
from cocotaki.referee.wording.messages import Messages, languages


def test_no_page_tells_a_parent_to_type_a_command():
    for language in languages():
        sentences = Messages(rulebook(), language.code).catalogue()
        commands = [key for key, text in sentences.items() if re.search(r"--[a-z]|cocotaki [a-z]|start\.py|pip ", text)]
        assert [key for key in commands if not key.startswith("doctor.")] == []  # the doctor speaks in a terminal


def test_every_sentence_that_the_pages_ask_for_exists():
    sentences = Messages(rulebook()).catalogue()
    files = [path for path in Path(web.__file__).parents[1].rglob("*") if path.suffix in (".js", ".html", ".py")]
    sections = "|".join({key.split(".")[0] for key in sentences})
    source = "".join(path.read_text("utf-8") for path in files)
    named = set(re.findall(rf"""["']((?:{sections})\.(?!html|css|npz|json)[a-z-]+)["']""", source))
    assert len(named) > 100
    made = {f"mistake.{mistake}" for mistake in Mistake} | {f"kind.{kind}" for kind in summary.KINDS}
    made |= {f"ask.{about}" for about in Unclear if about is not Unclear.ACCUSATION}
    made |= {f"sounds.{fault}" for fault in (*get_args(Fault), "too-alike", "too-long")}
    assert (named | made) - set(sentences) == set()
