"""Follows docs/pytorch.md: runs its commands, and holds them to the output that it shows."""

import re
import shlex

from driver import ROOT

PAGE = (ROOT / "docs" / "pytorch.md").read_text()
SCRIPT = ROOT / "examples" / "pytorch" / "train.py"
ELIDED = "..."


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)


def commands():
    """Each command as [words, shown lines, exit status]. `echo $?` shows a status other than 0."""
    found = []
    for entry in re.split(r"^\$ ", "".join(blocks("console")), flags=re.M)[1:]:
        command, *shown = entry.splitlines()
        if command == "echo $?":
            found[-1][2] = int(shown[0])
        else:
            found.append([shlex.split(command), shown, 0])
    return found


def follow(kgate, run_python):
    """`run_python` gets the arguments of each python3 command. Returns the gates' statuses."""
    gates = []
    for (program, *words), shown, status in commands():
        if program == "python3":
            run_python(words)
            continue
        assert program == "kgate"
        output = kgate(*words, status=status).stdout
        pattern = "".join(
            r"(.*\n)*" if line == ELIDED else re.escape(line) + "\n" for line in shown
        )
        assert re.fullmatch(pattern, output), f"kgate {shlex.join(words)} printed:\n{output}"
        if words[0] == "gate":
            gates.append(status)
    return gates
