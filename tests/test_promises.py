"""A program that was written against a release keeps working, and the documented examples run."""

import doctest
import json
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import surface

from cocotaki.app.web.host import Host
from cocotaki.app.web.site import site

ROOT = Path(__file__).parents[1]
RELEASED = json.loads((ROOT / "tests" / "fixtures" / "surface.json").read_text("utf-8"))
ENTRY_POINTS = [
    "app.__main__",
    *("models.train_detector", "models.train_refiner", "models.train_hearing", "models.export_hearing_encoder"),
    *("datasets.sound_comparison", "datasets.voice_corpus", "datasets.voice_bank"),
]


def takes_the_same_calls(released, today):
    """Old arguments keep their place and their defaults, and new ones may be left out."""
    names, optional = [each.strip("*=") for each in today], {each.strip("*=") for each in today if each[-1] == "="}
    in_order = [each.strip("=") for each in released if each[0] != "*"]
    required = {each.strip("*") for each in released if each[-1] != "="}
    kept = [each.strip("=") for each in today[: len(in_order)]] == in_order
    return kept and {each.strip("*=") for each in released} <= set(names) and set(names) - optional <= required


@pytest.mark.parametrize(
    ("today", "same"),
    [(["a", "b=", "*c="], True), (["a", "b"], False), (["a", "c=", "b="], False), (["a", "b=", "*c"], False)],
)
def test_what_counts_as_the_same_arguments(today, same):
    assert takes_the_same_calls(["a", "b="], today) == same


def test_every_released_python_name_takes_its_arguments():
    today = {name: surface.arguments(surface.look_up(name)) for name in RELEASED["python"]}
    changed = {n: today[n] for n, old in RELEASED["python"].items() if old and not takes_the_same_calls(old, today[n])}
    assert changed == {}


def test_every_released_command_has_its_flags():
    today = surface.commands()
    assert {name: [flag for flag in flags if flag in today[name]] for name, flags in RELEASED["commands"].items()} == (
        RELEASED["commands"]
    )


def test_every_released_route_is_served():
    today = surface.routes(site(Host()))
    assert [path for path, methods in RELEASED["routes"].items() if set(methods) - set(today.get(path, ()))] == []


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_a_released_entry_point_is_there_and_leads_somewhere(name):
    source = Path(find_spec(f"cocotaki.{name}").origin).read_text("utf-8")
    assert "main" in source
    assert all(find_spec(moved) for moved in re.findall(r'run_module\("([\w.]+)"', source))


def test_the_command_reference_names_every_command_and_flag():
    reference = (ROOT / "docs" / "commands.md").read_text("utf-8")
    named = set(re.findall(r"--[a-z-]+", reference))
    commands = {name: flags for name, flags in surface.commands().items() if not name.startswith("cocotaki bench ")}
    assert [name for name in commands if name not in reference] == []
    assert {flag for flags in commands.values() for flag in flags} - named == set()


def test_the_python_examples_give_what_they_show():
    page = (ROOT / "docs" / "python.md").read_text("utf-8").replace("\n```", "\n\n```")
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(page, {}, "python.md", None, 0))
    assert results.attempted > 10
    assert results.failed == 0


def test_the_rules_load_no_model_and_no_server():
    code = "import sys, cocotaki.referee.referee, cocotaki.referee.session; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"av", "cv2", "fastapi", "onnxruntime"}.isdisjoint(loaded)
