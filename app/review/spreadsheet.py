"""A game as CSV, one row a ruling. See docs/pages.md."""

import csv
import io
from dataclasses import asdict

from cocotaki.app.review import summary
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import Messages

COLUMNS = ("seconds", "kind", "player", "card", "mistake", "cards", "heard", "text")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def spreadsheet(session: Session, messages: Messages) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, extrasaction="ignore")
    writer.writeheader()
    overruled = summary.overruled(session)
    for verdict in sorted((*session.outcome.verdicts, *overruled), key=lambda verdict: verdict.at):
        heard = ", ".join(each.likeliest for each in verdict.why.heard)
        row = {"seconds": verdict.at, **asdict(verdict.ruling), "heard": heard, "text": messages.told(verdict)}
        if verdict in overruled:
            row |= {"kind": "overruled", "text": f"{messages.text('kind.overruled')}: {row['text']}"}
        writer.writerow({column: _as_text(cell) if isinstance(cell, str) else cell for column, cell in row.items()})
    # Without the byte order mark, Excel shows Zoë as ZoÃ«.
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell
