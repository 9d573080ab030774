"""Rule files as people type and save them."""

import pytest
from gates import add_run, only

CLEAN = """\
version: 1
rules:
  - match: café/v
    max: {kernels: 1024}
    level: fail
"""


@pytest.fixture(autouse=True)
def one_run(kgate):
    add_run(kgate, {"café/v": {"kernels": 1025}})


SAME = {
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian without a mark": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "lone carriage returns": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "letter case": CLEAN.replace("max: {kernels", "MAX: {Kernels").replace("fail", "Fail"),
    "thousands in braces": CLEAN.replace("1024", "1,024"),
    "thousands in a block": CLEAN.replace("{kernels: 1024}", "\n      kernels: 1,024"),
    "quoted number": CLEAN.replace("1024", "'1 024'"),
    "tab after a colon": CLEAN.replace("max: ", "max:\t"),
    "document markers": f"---\n{CLEAN}---\n",
    "json": '{"version": 1, "rules": [{"match": "café/v", "max": {"kernels": 1024}}]}',
    "merged anchor": "version: 1\nrules:\n- &a {match: x, size: full, max: &m {kernels: 1024}}\n"
    "- {<<: *a, match: café/v, size: smoke, max: *m}\n",
}


@pytest.mark.parametrize("form", SAME)
def test_reads_like_the_clean_file(kgate, form):
    kgate.write("rules.yml", SAME[form])
    check = only(kgate.json("gate", "--rules", "rules.yml", status=1), "fail")
    assert (check["name"], check["metric"], check["limit"]) == ("café/v", "kernels", 1024)


def alias_bomb():
    lines = ["version: 1", "rules:", "- &a0 {match: x, max: {kernels: 1}}"]
    lines += [f"- &a{i} {{<<: [{', '.join([f'*a{i - 1}'] * 9)}]}}" for i in range(1, 12)]
    return "\n".join(lines)


REFUSED = [
    (CLEAN.replace("level", "levle"), ":5: unknown key 'levle'; did you mean level?"),
    (CLEAN.replace("kernels", "kernal"), ":4: unknown metric 'kernal'; did you mean kernels?"),
    (CLEAN.replace("level: fail", "kernels: 3"), ":5: unknown key 'kernels'; a metric goes under"),
    (CLEAN + "    Max: {kernels: 1}\n", ":6: 'Max' is given twice, here and on line 4"),
    (CLEAN + "    match: other\n", "each rule starts with '- '"),
    (CLEAN.replace("1024", "1, kernels: 2"), ":4: 'kernels' is given twice"),
    (CLEAN.replace("    max", "\tmax"), "indented with a tab"),
    (CLEAN.replace("    max", "    \u00a0max"), "no-break space"),
    (CLEAN.replace("café", "*"), ":3: not YAML"),
    (CLEAN.replace("café/v", "*v"), "needs quotes"),
    (CLEAN.replace("café/v", "“*/v”"), ":3: match is in curly quotes"),
    (CLEAN.replace("1024}", "1024"), ":4: not YAML"),
    (CLEAN.replace("kernels: ", "kernels:"), ":4: kernels:1024 has no value"),
    (CLEAN.replace("1024", "1.024"), ":4: '1.024' could be in the thousands"),
    (CLEAN.replace("1024", "5%"), ":4: '5%' has a unit that does not fit max"),
    (CLEAN.replace("1024", ".nan"), ":4: max of kernels must be a number"),
    (CLEAN.replace("{kernels: 1024}", "{}"), ":4: max names no metric"),
    (CLEAN.replace("{kernels: 1024}", "5"), ":4: max must be a map"),
    (CLEAN.replace("    max: {kernels: 1024}\n", ""), ":3: this rule has no limit"),
    (CLEAN.replace("match: café/v", "size: full"), ":3: this rule has no match"),
    (
        CLEAN.replace("level: fail", "device: gpu"),
        ":5: device must be cuda, dry, cpu, rocm or unknown",
    ),
    (CLEAN.replace("level: fail", "size: smok"), ":5: size must be smoke, medium or full"),
    (CLEAN.replace("level: fail", "rank: -1"), ":5: rank must be a whole number"),
    (CLEAN.replace("level: fail", "kernel: x").replace("kernels", "memsets"), "not memsets"),
    (CLEAN.replace("version: 1", "version: 2"), ":1: this kgate reads rule files of version 1"),
    (CLEAN.replace("version: 1\n", ""), "lacks the line 'version: 1'"),
    (CLEAN.replace("  - match", "    match"), ":2: rules must be a list"),
    (f"{CLEAN}---\n{CLEAN}", ":7: a second YAML document"),
    (f"{CLEAN}<<<<<<< HEAD\n=======\n>>>>>>> main\n", "merge conflict"),
    (f"```yaml\n{CLEAN}```\n", "code fence"),
    ("# nothing\n", "the file is empty"),
    (CLEAN.encode("utf-16")[:-1], "UTF-16 text is damaged"),
    (b"\x7fELF\x02\x01\x01\0\0", "NUL bytes"),
    ("rules: " + "[" * 100_000, "nested deeper"),
    (alias_bomb(), "aliases in this file repeat"),
]


@pytest.mark.parametrize(("content", "words"), REFUSED, ids=[words for _, words in REFUSED])
def test_is_refused_with_its_cause(kgate, content, words):
    kgate.write("rules.yml", content)
    message = kgate.refuses("gate", "--rules", "rules.yml")
    assert message.startswith("kgate: rules.yml")
    assert words in message


def test_a_missing_file_and_a_folder(kgate):
    assert "No such file" in kgate.refuses("gate", "--rules", "absent.yml")
    assert "directory" in kgate.refuses("gate", "--rules", ".")


def test_a_broken_default_file_is_not_passed_over(kgate):
    kgate.write("baselines/cpu.yml", "version: 1\nrules: 5\n")
    assert "baselines/cpu.yml:2" in kgate.refuses("gate")


def test_an_imported_metric_is_known_once_the_store_has_it(kgate):
    kgate.write("rules.yml", CLEAN.replace("kernels", "tokens_per_s"))
    assert "unknown metric" in kgate.refuses("gate", "--rules", "rules.yml")
    add_run(kgate, {"serve": {"tokens_per_s": 9}}, source="import")
    assert "not measured" in kgate("gate", 1, "--rules", "rules.yml", status=3).stdout
