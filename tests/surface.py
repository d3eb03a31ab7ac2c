"""Describes what other programs can rely on: Python names, commands and routes.

python tests/surface.py > tests/fixtures/surface.json    records it at a release
"""

import ast
import inspect
import json
from enum import Enum
from functools import reduce
from importlib import import_module
from pathlib import Path

import typer

MODULES = [
    *(f"referee.{name}" for name in ("rules", "state", "acts", "cards", "edition", "edition_files", "rulings")),
    *(f"referee.{name}" for name in ("typed", "observations", "records", "referee", "session", "errors")),
    *("vision.deck", "vision.watcher", "audio.voices", "audio.listener"),
]


def arguments(thing):
    """Each argument in order: `*name` is given by keyword only, and `name=` may be left out."""
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return []
    return [
        ("*" if each.kind is each.KEYWORD_ONLY else "") + each.name + ("" if each.default is each.empty else "=")
        for each in parameters
    ]


def look_up(name):
    """What a name such as `referee.cards:Card.parse` stands for."""
    path, _, members = name.partition(":")
    return reduce(getattr, members.split("."), import_module(f"cocotaki.{path}"))


def python_names():
    found = {}
    for path in MODULES:
        module = import_module(f"cocotaki.{path}")
        for name in _defined_in(module):
            thing = getattr(module, name)
            is_class = inspect.isclass(thing) and thing.__module__ == module.__name__
            takes_arguments = inspect.isfunction(inspect.unwrap(thing)) or (is_class and not issubclass(thing, Enum))
            found[f"{path}:{name}"] = arguments(thing) if takes_arguments else []
            for member in (member for member in vars(thing) if not member.startswith("_")) if is_class else ():
                value = getattr(thing, member)
                found[f"{path}:{name}.{member}"] = arguments(value) if inspect.isroutine(value) else []
    return found


def _defined_in(module):
    for node in ast.parse(Path(module.__file__).read_text("utf-8")).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names = [node.name]
        elif isinstance(node, ast.Assign):
            names = [each.id for target in node.targets for each in ast.walk(target) if isinstance(each, ast.Name)]
        else:
            names = []
        yield from (name for name in names if not name.startswith("_"))


def commands():
    """The flags of each command."""
    from cocotaki.app.bench.commands import commands as benchmarks
    from cocotaki.app.cli.commands import app

    def walk(command, name):
        yield (
            name,
            sorted(flag for each in command.params for flag in (*each.opts, *each.secondary_opts) if flag[0] == "-"),
        )
        for word, below in getattr(command, "commands", {}).items():
            yield from walk(below, f"{name} {word}")

    product, measuring = typer.main.get_command(app), typer.main.get_command(benchmarks)
    return dict(walk(measuring, "cocotaki bench")) | dict(walk(product, "cocotaki"))


def routes(site):
    """The methods of each path, read from the application that the guard wraps."""
    while not hasattr(site, "openapi"):
        site = next(part for part in vars(site).values() if callable(part))
    return {path: sorted(methods) for path, methods in site.openapi()["paths"].items()}


if __name__ == "__main__":
    from cocotaki.app.web.host import Host
    from cocotaki.app.web.site import site

    parts = {"python": python_names(), "commands": commands(), "routes": routes(site(Host()))}
    lines = {
        name: ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in part.items()) for name, part in parts.items()
    }
    print("{\n" + ",\n".join(f'"{name}": {{\n{text}\n}}' for name, text in lines.items()) + "\n}")
