"""docs/pytorch.md, on traces that its script wrote under PyTorch 2.13 on a CPU."""

import re

from chrome_trace import RECORDED
from pytorch_page import ELIDED, PAGE, SCRIPT, blocks, follow


def test_the_commands_do_what_the_page_shows(kgate):
    def replay(words):
        recorded = "train_after.json.gz" if "--log-loss" in words else "train_before.json.gz"
        kgate.write(words[1], (RECORDED / recorded).read_bytes())

    assert follow(kgate, replay) == [0, 1, 0]


def test_the_page_quotes_the_script():
    script = [line.strip() for line in SCRIPT.read_text().splitlines()]
    quoted = {line.strip() for block in blocks("python") for line in block.splitlines()}
    assert quoted and quoted - {ELIDED} <= set(script)
    line = re.search(r"train\.py:(\d+)", PAGE).group(1)
    assert script[int(line) - 1].startswith("def ")
