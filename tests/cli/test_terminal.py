"""Colour, progress and narrow windows."""

import contextlib
import os
import pty
import subprocess

from chrome_trace import imported, steps

LONG_NAME = "decode_" + "layer_" * 20 + "end"


def on_terminal(kgate, *words, **env):
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [kgate.program, *words],
        cwd=kgate.folder,
        env={**kgate.env, "TERM": "xterm", **env},
        stdout=theirs,
        stderr=theirs,
    ):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while block := os.read(ours, 4096):
                shown += block
    os.close(ours)
    return shown.decode()


def test_colour_is_only_for_a_terminal_that_wants_it(kgate):
    assert "\033[" in on_terminal(kgate, "list")
    assert "\033[" not in on_terminal(kgate, "list", NO_COLOR="1")
    assert "\033[" not in on_terminal(kgate, "list", TERM="dumb")
    assert "\033[" not in kgate("list").stdout


def table_lines(kgate, columns):
    shown = kgate("show", "--top", 0, env={"COLUMNS": str(columns)}).stdout.splitlines()
    return shown[shown.index("w") + 1 : -1]


def test_a_table_is_aligned_shortened_and_at_last_split(kgate):
    imported(kgate, steps(2).range(LONG_NAME, 0, 50))
    wide = table_lines(kgate, 300)
    assert len({len(line) for line in wide}) == 1 and any(LONG_NAME in line for line in wide)

    fitted = table_lines(kgate, 100)
    assert {len(line) for line in fitted} == {100}
    assert any("decode_layer" in line and "…" in line and "_end " in line for line in fitted)

    narrow = table_lines(kgate, 40)
    assert max(map(len, narrow)) <= 40 and set(wide[0].split()) <= set(" ".join(narrow).split())


def test_a_name_cannot_drive_the_terminal(kgate):
    imported(kgate, steps(1).range("clear\033[2J\x9b2J\rscreen", 0, 50))
    shown = on_terminal(kgate, "show", NO_COLOR="1")
    assert "clear [2J 2J screen" in shown
