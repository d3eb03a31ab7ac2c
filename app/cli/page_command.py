"""Bare `cocotaki`. The server is imported late, so that other commands start at once."""

from typing import Annotated

import typer


def open_pages(
    context: typer.Context,
    lan: Annotated[bool, typer.Option("--lan", help="Let phones on this network in, by a QR code.")] = False,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="The pages' port; 0 is any free one.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the pages' address.")] = False,
) -> None:
    """A referee for the card game Cocotaki: it watches the table, listens, and speaks the fines.

    Without a command, it opens its pages in your browser.
    """
    if context.invoked_subcommand is None:
        from cocotaki.app.web.server import serve

        serve(port, lan, browser=not no_browser)
    elif lan or port is not None or no_browser:
        context.fail("--lan, --port and --no-browser belong to the pages: give them without a command.")
