"""Released commands, flags and routes stay, and what the docs show of Python is there and runs."""

import doctest
import json
import re
import subprocess
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest
import surface

from cocotaki.app.web.host import Host
from cocotaki.app.web.site import site

ROOT = Path(__file__).parents[1]
RELEASED = json.loads((ROOT / "tests" / "fixtures" / "surface.json").read_text("utf-8"))
PYTHON_PAGE = (ROOT / "docs" / "python.md").read_text("utf-8")
# By module, the names in the page's table.
PUBLIC = {
    module: re.findall(r"`([\w.]+)`", names)
    for module, names in re.findall(r"^\| `([\w.]+)` \|(.*?)\|", PYTHON_PAGE, re.MULTILINE)
}


def test_every_released_command_has_its_flags():
    today = surface.commands()
    assert {name: [flag for flag in flags if flag in today[name]] for name, flags in RELEASED["commands"].items()} == (
        RELEASED["commands"]
    )


def test_every_released_route_is_served():
    today = surface.routes(site(Host(), "token"))
    assert [path for path, methods in RELEASED["routes"].items() if set(methods) - set(today.get(path, ()))] == []


def test_the_command_reference_names_every_command_and_flag():
    reference = (ROOT / "docs" / "commands.md").read_text("utf-8")
    named = set(re.findall(r"--[a-z-]+", reference))
    commands = {name: flags for name, flags in surface.commands().items() if not name.startswith("cocotaki bench ")}
    assert [name for name in commands if name not in reference] == []
    assert {flag for flags in commands.values() for flag in flags} - named == set()


@pytest.mark.parametrize("module", PUBLIC)
def test_each_public_name_is_there(module):
    def find(name):
        return reduce(
            lambda owner, part: getattr(owner, part, None), name.split("."), import_module(f"cocotaki.{module}")
        )

    assert PUBLIC[module]
    assert [name for name in PUBLIC[module] if find(name) is None] == []


def test_the_python_examples_import_only_public_names():
    imports = re.findall(r">>> from cocotaki\.(\S+) import (.*)", PYTHON_PAGE)
    imported = {(module, name) for module, names in imports for name in names.split(", ")}
    assert imported
    assert imported <= {(module, name) for module, names in PUBLIC.items() for name in names}


def test_the_python_examples_give_what_they_show():
    page = PYTHON_PAGE.replace("\n```", "\n\n```")
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(page, {}, "python.md", None, 0))
    assert results.attempted > 10
    assert results.failed == 0


def test_the_rules_load_no_model_and_no_server():
    code = "import sys, cocotaki.referee.referee, cocotaki.referee.session; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"av", "cv2", "fastapi", "onnxruntime"}.isdisjoint(loaded)
