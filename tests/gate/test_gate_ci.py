"""The gate inside other tools: JUnit readers, GitHub and git bisect."""

import re
import subprocess
from xml.etree import ElementTree

import pytest
from driver import PROGRAM
from gates import add_run, rules_file
from stores import Result

ODD = 'a/<b>&"|`*[x](http://y)\x1b\uffff'


@pytest.fixture
def mixed(kgate):
    """The options of a gate with checks in every state."""
    add_run(kgate, {ODD: {"kernels": 9}, "a/fine": {"kernels": 1}, "a/blind": {}})
    body = """
        - {match: a/**, max: {kernels: 1}}
        - {match: a/fine, max: {kernels: 0}, level: warn}
        - {match: a/fine, device: cuda, max: {kernels: 0}}
    """
    return ["gate", "--rules", rules_file(kgate, body)]


def test_junit_is_xml_with_distinct_cases(kgate, mixed):
    kgate(*mixed, "--junit", "out/gate.xml", status=1)
    cases = ElementTree.parse(kgate.folder / "out/gate.xml").findall("testsuite/testcase")
    assert len({(case.get("classname"), case.get("name")) for case in cases}) == 5
    assert cases[0].get("classname") == ODD.replace("\x1b", " ").replace("\uffff", "\ufffd")


def test_a_real_parser_reads_the_junit_file(kgate, mixed):
    junitparser = pytest.importorskip("junitparser")
    kgate(*mixed, "--junit", "gate.xml", status=1)
    [suite] = junitparser.JUnitXml.fromfile(str(kgate.folder / "gate.xml"))
    stated = (suite.tests, suite.failures, suite.errors, suite.skipped)
    suite.update_statistics()
    assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped) == (5, 1, 1, 1)
    [failure] = next(iter(suite)).result
    assert isinstance(failure, junitparser.Failure)
    assert failure.message == "kernels is 9, above the maximum of 1 (+8)"


def test_markdown_keeps_names_as_text_and_joins_the_step_summary(kgate, mixed):
    summary = kgate.write("summary.md", "earlier\n")
    kgate(*mixed, "--markdown", "gate.md", status=1, env={"GITHUB_STEP_SUMMARY": str(summary)})
    page = (kgate.folder / "gate.md").read_text()
    assert summary.read_text() == f"earlier\n\n{page}"
    rows = [re.split(r"(?<!\\)\|", line) for line in page.splitlines() if line.startswith("| ")]
    assert [row[1].strip(" *") for row in rows] == ["Check", "fail", "unknown", "warn"]
    assert {len(row) for row in rows} == {6}
    assert r'a/&lt;b\>&amp;"\|\`\*\[x\](http\://y)' in rows[1][2]


def test_long_output_is_cut_worst_first(kgate):
    add_run(kgate, {f"a/{'<' * 300}{i}": {"kernels": i} for i in range(1, 301)})
    rules = rules_file(kgate, "- {match: a/*, max: {kernels: 1}}")
    printed = kgate("gate", "--rules", rules, "--markdown", "gate.md", status=1).stdout
    page = (kgate.folder / "gate.md").read_text()
    assert len(page.encode()) < 65536
    assert "more are left out" in page
    assert re.search(r"kernels is (\d+)", page)[1] == "300"
    assert printed.count("FAIL") == 25
    assert kgate("gate", "--rules", rules, "--verbose", status=1).stdout.count("FAIL") == 299


def test_unwritable_files(kgate, mixed):
    assert "cannot" in kgate.refuses(*mixed, "--junit", "rules.yml/gate.xml")
    done = kgate(*mixed, status=1, env={"GITHUB_STEP_SUMMARY": "absent/summary.md"})
    assert "warning: cannot append" in done.stderr


@pytest.mark.parametrize(
    ("limit", "code"),
    [
        ("max: {kernels: 1}", 0),
        ("max: {kernels: 0}", 1),
        ("max: {memsets: 0}", 125),
        ("max_ratio: {latency_ns: 1}", 125),
        ("max_ratio: {latency_ns: 1}, level: warn", 0),
        ("max: {typo: 0}", 128),
    ],
)
def test_bisect_exit_codes(kgate, limit, code):
    unsure = ("inconclusive", 1, 0.9, 1.1)
    add_run(kgate, [Result("a/v", {"kernels": 1, "latency_ns": 5}, against_baseline=unsure)])
    kgate(
        "gate", "--bisect", "--rules", rules_file(kgate, f"- {{match: a/v, {limit}}}"), status=code
    )


def test_bad_usage_aborts_a_bisection(kgate):
    kgate("gate", "--bisect", status=128)
    kgate("gate", "--typo", "--bisect", status=128)


def shell(kgate, *words, status=0, **variables):
    env = (
        kgate.env
        | {"PATH": f"{PROGRAM.parent}:{kgate.env['PATH']}", "KGATE_STRICT": "0"}
        | variables
    )
    done = subprocess.run(words, cwd=kgate.folder, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_git_bisect_finds_the_commit_that_added_kernels(kgate):
    kgate.env = {name: value for name, value in kgate.env.items() if not name.startswith("GIT_")}
    kgate.env |= {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    shell(kgate, *git, "init")
    commits = []
    # The middle commit, which git tries first, gives no count and must be skipped.
    for number, kernels in enumerate([5, 5, 4, 4, None, 5, 5, 6, 6, 6]):
        measure = {None: "latency"}.get(kernels, "kernels")
        kgate.write("bench.json", f'{{"step": {{"{measure}": {{"value": {kernels or 1}}}}}}}')
        shell(kgate, *git, "add", "bench.json")
        shell(kgate, *git, "commit", "--allow-empty", "-m", f"change {number}")
        commits.append(shell(kgate, *git, "rev-parse", "HEAD").strip())
    rules_file(kgate, "- {match: '**step', max: {kernels: 5}}")
    shell(kgate, *git, "bisect", "start", commits[-1], commits[0])
    step = "kgate import bench.json --name model && kgate gate --bisect --rules rules.yml"
    shell(kgate, *git, "bisect", "run", "sh", "-c", step)
    assert shell(kgate, *git, "rev-parse", "refs/bisect/bad").strip() == commits[7]
    assert f"git bisect skip {commits[4]}" in shell(kgate, *git, "bisect", "log")


@pytest.mark.parametrize(
    "words",
    [
        ["gate", "--markdown"],
        ["gate", "--junit"],
        ["compare", 1, 1, "--markdown"],
        ["accept", "--out"],
    ],
)
def test_no_output_replaces_the_store(kgate, mixed, words):
    assert mixed
    (kgate.folder / "link").symlink_to(kgate.db)
    for path in (kgate.db, "link"):
        assert "would replace the store" in kgate.refuses(*words, path)
    assert kgate.json("runs")["runs"]
