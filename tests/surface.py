"""Describes what other programs can rely on besides docs/python.md: commands, flags and routes.

python tests/surface.py > tests/fixtures/surface.json    records it at a release
"""

import json

import typer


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

    parts = {"commands": commands(), "routes": routes(site(Host(), "token"))}
    lines = {
        name: ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in part.items()) for name, part in parts.items()
    }
    print("{\n" + ",\n".join(f'"{name}": {{\n{text}\n}}' for name, text in lines.items()) + "\n}")
