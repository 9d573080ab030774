"""A report's plots and files, and the page in a browser."""

import base64
import os
import re
import shutil
import signal
import subprocess
import time

import pytest
from browser import CHROMIUM, Browser
from driver import SANITIZED
from pages import read_page
from stores import Result, Store, write_nights

GNUPLOT = shutil.which("gnuplot")
needs_gnuplot = pytest.mark.skipif(not GNUPLOT, reason="gnuplot is not installed")
PNG_START = b"\x89PNG\r\n\x1a\n"

AWKWARD = "`touch ran` \"q\" 'q' \\ @m x_y^{z} %s &amp; <i onclick=x>µ\n\tsystem('touch ran')"


def add_run(kgate, kernels=2, suite="conv"):
    """A run whose report has one plot, or two with a history."""
    with Store(kgate.db) as store:
        store.add_run(
            {f"{suite}/baseline": {"kernels": 9}, f"{suite}/optimized": {"kernels": kernels}}
        )
    return kgate.folder / "reports" / "out"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def stand_in(kgate, script):
    """An environment whose gnuplot runs `script` when it is asked to draw."""
    path = kgate.write("bin/gnuplot", f'#!/bin/sh\n[ "$1" = --version ] && exit\n{script}\n')
    path.chmod(0o755)
    (kgate.folder / "tmp").mkdir(exist_ok=True)
    return {"PATH": f"{path.parent}:{os.environ['PATH']}", "TMPDIR": str(kgate.folder / "tmp")}


def spy(kgate):
    """The real gnuplot, with its input and messages kept in the folder `seen`."""
    seen = kgate.folder / "seen"
    seen.mkdir()
    script = (
        f"'{GNUPLOT}' \"$@\" 2>> '{seen}/messages' && cp *.gp *.tsv '{seen}'; ls >> '{seen}/ls'"
    )
    return seen, stand_in(kgate, script)


@needs_gnuplot
def test_a_real_run_has_every_plot_and_each_says_cpu(kgate):
    kgate(
        "run",
        "position-ids",
        "--device",
        "cpu",
        "--size",
        "smoke",
        "--rounds",
        "12",
        env={"KGATE_STRICT": "0"},
    )
    seen, env = spy(kgate)
    written = kgate.json("report", env=env)
    page = kgate.folder / written["page"]
    pictures = read_page(page).pictures
    for topic in ("counts", "latency", "time by kind of kernel", "timeline"):
        assert any(title.endswith(f": {topic}") for title in pictures), topic
    assert sorted(contents(page.parent)) == sorted(["index.html", *pictures.values()])
    assert sorted(written["plots"]) == sorted(pictures.values())
    assert all((page.parent / name).read_bytes().startswith(PNG_START) for name in written["plots"])
    marks = [path.read_text() for path in seen.glob("*.tsv")]
    assert len(marks) == len(pictures) and all('"CPU run"' in plot for plot in marks)
    assert (seen / "messages").read_text() == ""
    assert not list((kgate.folder / "tmp").iterdir())


@needs_gnuplot
def test_a_gpu_run_is_not_labelled_cpu_and_parameters_make_a_curve(kgate):
    results = [
        Result(f"conv/{variant}", {"latency_ns": cost * images}, {"images": images, "width": 8})
        for images in (1, 16, 4)
        for variant, cost in (("baseline", 2e6), ("optimized", 1e6))
    ]
    with Store(kgate.db) as store:
        store.add_run(results, device_kind="cuda", device_name="Test GPU")
    seen, env = spy(kgate)
    page = read_page(kgate.folder / kgate.json("report", env=env)["page"])
    assert list(page.pictures) == ["conv: scaling with images"]
    marks = (seen / "0.tsv").read_text()
    assert "Test GPU" in marks and "CPU" not in marks + page.all("body")[0].text
    lines = marks.split("# lines\n")[1].split("\n\n\n")[0].split("\n\n")
    for line in lines:
        across, down = zip(*[map(float, row.split()[:2]) for row in line.splitlines()], strict=True)
        assert across[0] < across[1] < across[2] and down[0] > down[1] > down[2]
    assert len(lines) == 2


def add_awkward_runs(kgate):
    kernels = {AWKWARD: (1, 1000), "gemm" + "_long" * 100: (1, 1000)}
    with Store(kgate.db) as store:
        for night in (1, 2):
            results = [
                Result(f"{AWKWARD}/baseline", {"kernels": 9}, kernels=kernels),
                Result(f"{AWKWARD}/{AWKWARD}", {"kernels": night, AWKWARD: 1}, {AWKWARD: AWKWARD}),
                Result(f"{AWKWARD}/{AWKWARD}/../</script>", {}, state="wrong", message=AWKWARD),
            ]
            store.add_run(results, commit=AWKWARD, branch=AWKWARD, device_name=AWKWARD)
        store.db.execute("UPDATE runs SET label = CAST(x'ff3c3e' AS TEXT)")


@needs_gnuplot
def test_names_stay_text(kgate):
    add_awkward_runs(kgate)
    seen, env = spy(kgate)
    written = kgate.json("report", "--against", "id:1", env=env)
    page = read_page(kgate.folder / written["page"])
    assert page.all("h2")[1].text.startswith(" ".join(AWKWARD.split()))
    assert "gemm" + "_long" * 100 in [code.text for code in page.all("code")]
    assert len(page.all("script")) == 1
    assert not any("onclick" in node.attributes for node in page.all())
    assert all(re.fullmatch(r"[a-z0-9-]+\.png", name) for name in written["plots"])
    assert "touch" in (seen / "0.tsv").read_text()
    assert not any("touch" in script.read_text() for script in seen.glob("*.gp"))
    assert "ran" not in (seen / "ls").read_text().split()
    assert (seen / "messages").read_text() == ""


def test_without_gnuplot_the_tables_are_written(kgate):
    out = add_run(kgate)
    done = kgate("report", env={"PATH": str(kgate.folder)})
    assert "gnuplot-nox" in done.stderr
    page = read_page(out / "index.html")
    assert list(contents(out)) == ["index.html"] and not page.pictures
    assert "gnuplot-nox" in page.text and "kernels 9 2" in page.rows


@needs_gnuplot
@pytest.mark.parametrize(
    "script, cause",
    [
        ("echo no pngcairo here >&2; exit 1", "no pngcairo here"),
        ("true", "did not draw"),
        ("printf '\\211PNG cut short' | tee 0.png > 1.png", "did not draw"),
    ],
)
def test_a_failing_gnuplot_leaves_the_previous_report(kgate, script, cause):
    out = add_run(kgate)
    kgate("report")
    before = contents(out)
    add_run(kgate, kernels=3)
    assert cause in kgate("report", status=3, env=stand_in(kgate, script)).stderr
    assert contents(out) == before
    assert not list((kgate.folder / "tmp").iterdir())


@needs_gnuplot
def test_a_failure_while_writing_takes_its_new_files_back(kgate):
    out = add_run(kgate)
    kgate("report")
    add_run(kgate, kernels=3)
    _, last = kgate.json("report", "--out", "elsewhere")["plots"]
    (out / last).write_text("mine")
    before = contents(out)
    assert last in kgate.refuses("report")
    assert contents(out) == before


def test_an_interrupt_leaves_nothing_behind(kgate):
    out = add_run(kgate)
    started = kgate.folder / "started"
    env = stand_in(kgate, f"touch '{started}'; exec sleep 600")
    with subprocess.Popen(
        [kgate.program, "report"],
        cwd=kgate.folder,
        env={**kgate.env, **env},
        start_new_session=True,
        stderr=subprocess.DEVNULL,
    ) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGTERM)
    assert process.returncode == -signal.SIGTERM
    assert not out.exists() and not list((kgate.folder / "tmp").iterdir())


@needs_gnuplot
def test_only_its_own_old_files_are_removed(kgate):
    add_run(kgate)
    out = add_run(kgate)
    stale, annotated = kgate.json("report")["plots"]
    shutil.copy(out / stale, out / f"kept-{stale}")
    (out / annotated).write_bytes((out / annotated).read_bytes() + b"a note")
    (out / "notes.txt").write_text("mine")
    add_run(kgate, suite="other")
    fresh = kgate.json("report")["plots"]
    assert set(contents(out)) == {"index.html", "notes.txt", f"kept-{stale}", annotated, *fresh}


def test_someone_elses_page_is_not_replaced(kgate):
    add_run(kgate)
    page = kgate.write("site/index.html", "<h1>Home</h1>")
    assert "not a kgate report" in kgate.refuses("report", "--out", "site")
    assert contents(page.parent) == {"index.html": b"<h1>Home</h1>"}


@needs_gnuplot
def test_a_single_file_holds_the_same_pictures(kgate):
    add_run(kgate)
    out = add_run(kgate)
    pictures = [(out / name).read_bytes() for name in kgate.json("report")["plots"]]
    kgate("report", "--single-file")
    assert list(contents(out)) == ["index.html"]
    sources = read_page(out / "index.html").pictures.values()
    prefix = "data:image/png;base64,"
    assert [base64.b64decode(s.removeprefix(prefix), validate=True) for s in sources] == pictures
    kgate("report", "--single-file", "--out", "night.html")
    assert (kgate.folder / "night.html").read_bytes() == (out / "index.html").read_bytes()


def check_in_browser(browser, page, **view):
    browser.open(page, **view)
    assert browser.heard("Runtime.exceptionThrown", "Runtime.consoleAPICalled") == []
    assert browser.heard("Log.entryAdded", "Network.loadingFailed") == []
    urls = [event["request"]["url"] for event in browser.heard("Network.requestWillBeSent")]
    assert urls and all(url.startswith((page.parent.as_uri(), "data:")) for url in urls)
    assert browser.evaluate("[...document.images].map(image => image.naturalWidth > 0)")[0]
    assert browser.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    anchors = browser.evaluate("[...document.querySelectorAll('[id]')].map(node => node.id)")
    assert len(anchors) == len(set(anchors))
    for link in browser.evaluate("[...document.links].map(link => link.getAttribute('href'))"):
        assert link[1:] in anchors if link.startswith("#") else (page.parent / link).is_file(), link
    browser.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert browser.evaluate("document.documentElement.scrollWidth") <= view["width"]


def check_table_controls(browser):
    def shown():
        return browser.evaluate(
            "[...document.querySelector('#history tbody').rows]"
            ".filter(row => !row.hidden).map(row => Number(row.cells[2].dataset.v))"
        )

    def filter_by(words):
        browser.evaluate(
            f"{{const box = document.querySelector('#history .filter'); box.value = '{words}';"
            "box.dispatchEvent(new Event('input'))}"
        )

    assert len(shown()) == 12
    browser.evaluate("document.querySelector('#history .more').click()")
    unsorted = shown()
    assert len(unsorted) == 17 and unsorted != sorted(unsorted)
    sort_by_value = "document.querySelectorAll('#history thead button')[2].click()"
    browser.evaluate(sort_by_value)
    assert shown() == sorted(unsorted, reverse=True)
    browser.evaluate(sort_by_value)
    assert shown() == sorted(unsorted)
    filter_by("LATENCY suite3")
    assert len(shown()) == 2


@needs_gnuplot
@pytest.mark.skipif(not CHROMIUM or SANITIZED, reason="needs Chromium and a plain build")
def test_pages_work_in_a_browser(kgate):
    write_nights(kgate.db, nights=30, results=8)
    rules = 'version: 1\nrules:\n  - match: "suite0/baseline"\n    max: {kernels: 10}\n'
    kgate("report", "--out", "nights", "--rules", kgate.write("rules.yml", rules))
    add_awkward_runs(kgate)
    kgate("report", "--out", "awkward", "--single-file", "--against", "previous")
    with Browser(kgate.folder / "profile") as browser:
        check_in_browser(browser, kgate.folder / "awkward/index.html", width=360, dark=True)
        check_in_browser(browser, kgate.folder / "nights/index.html", width=360)
        check_in_browser(browser, kgate.folder / "nights/index.html", width=1280)
        check_table_controls(browser)
