"""A block's counts, for a terminal and for a notebook."""

import html
from typing import Any

_MOST_ROWS = 15
_COLUMNS = ("kernels", "d2h_copies", "h2d_copies", "d2d_copies", "memsets", "host_syncs")

Table = list[list[str]]


def _title(answer: dict[str, Any]) -> str:
    name = answer["device_name"] or "a GPU"
    return f"Dry run of {name}" if answer["device_kind"] == "dry" else f"Counted on {name}"


def _notes(answer: dict[str, Any]) -> list[str]:
    return [f"{line} used a value that was never computed" for line in answer["guesses"]]


def _tables(answer: dict[str, Any]) -> list[tuple[int, Table]]:
    """Each has a heading row, and comes with the number of columns that hold text."""
    values = answer["metrics"]
    always = ("kernels", "d2h_copies", "h2d_copies", "host_syncs")
    metrics = [
        [name, text] for name, text in answer["shown"].items() if values[name] or name in always
    ]
    columns = [name for name in _COLUMNS if values.get(name)]
    working = [origin for origin in answer["origins"] if set(origin[2]) & set(columns)]
    # One wait matters more than many launches, so it is never cut off the end.
    working.sort(key=lambda origin: "host_syncs" not in origin[2])
    origins = [
        [line or "", operator or "", *(f"{counts.get(name, 0):,}" for name in columns)]
        for operator, line, counts in working
    ]
    if len(origins) > _MOST_ROWS:
        origins[_MOST_ROWS:] = [
            [f"and {len(origins) - _MOST_ROWS} more", *[""] * (len(columns) + 1)]
        ]
    tables = [(1, [["metric", "value"], *metrics]), (2, [["line", "operator", *columns], *origins])]
    return [(texts, rows) for texts, rows in tables if len(rows) > 1]


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in text)


def as_text(answer: dict[str, Any]) -> str:
    lines = [_title(answer)]
    for texts, rows in _tables(answer):
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines.append("")
        for row in rows:
            cells = (f"{c:{'<' if at < texts else '>'}{widths[at]}}" for at, c in enumerate(row))
            lines.append("  ".join(cells).rstrip())
    return "\n".join(map(_printable, lines + _notes(answer)))


def as_html(answer: dict[str, Any]) -> str:
    parts = [f"<p><b>{html.escape(_title(answer))}</b></p>"]
    for texts, rows in _tables(answer):
        parts.append("<table>")
        for row in rows:
            tag = "th" if row is rows[0] else "td"
            cells = (
                f'<{tag} style="text-align:{"left" if at < texts else "right"}">'
                f"{html.escape(cell)}</{tag}>"
                for at, cell in enumerate(row)
            )
            parts.append(f"<tr>{''.join(cells)}</tr>")
        parts.append("</table>")
    return "\n".join(parts + [f"<p>{html.escape(note)}</p>" for note in _notes(answer)])
