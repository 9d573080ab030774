"""What a report says. test_report_files.py is about its files, and its plots."""

import sqlite3

from chrome_trace import Trace, imported
from pages import read_page
from stores import Result, Store

NO_DOWNLOADS = 'version: 1\nrules:\n  - match: "*/optimized"\n    max: {d2h_copies: 0}\n'


def commit(night):
    return f"{night:07d}" + "c" * 33


def pair(suite, downloads=0, latency=1e6, ratio=0.5, kernels=None):
    kernels = kernels or {"cpu_gemm": (2, 900_000)}
    launches = sum(count for count, _ in kernels.values())
    return [
        Result(f"{suite}/baseline", {"latency_ns": 2e6, "kernels": 9, "d2h_copies": 384}),
        Result(
            f"{suite}/optimized",
            {"latency_ns": latency, "kernels": launches, "d2h_copies": downloads},
            kernels=kernels,
            against_baseline=("faster", ratio, ratio * 0.998, ratio * 1.002),
        ),
    ]


def report(kgate, *words, rules=NO_DOWNLOADS):
    if rules:
        words += ("--rules", kgate.write("rules.yml", rules))
    return read_page(kgate.folder / kgate.json("report", "--no-plots", *words)["page"])


def test_a_pass_shows_each_speed_up_with_its_interval_and_counts(kgate):
    with Store(kgate.db) as store:
        store.add_run(pair("tiny", ratio=1 / 1.01) + pair("huge", ratio=0.001), commit=commit(1))
    page = report(kgate)
    assert page.all("h1")[0].text == "Gate passed"
    assert "CPU run Test CPU · size smoke commit 0000001" in page.all("header")[0].text
    tiny, huge = page.all("table", "summary")[0].rows
    assert "1.01× 1.008–1.012 2.00 ms → 1.00 ms downloads 384 → 0 kernels 9 → 2" in tiny
    assert "1,000× 998–1,002" in huge


def test_a_failure_comes_first_with_its_commit_and_cause(kgate):
    planted = {"cpu_gemm": (2, 900_000), "count_flags": (1, 5000)}
    with Store(kgate.db) as store:
        for night in range(12):
            # An older breach that was mended must not be blamed.
            bad = pair("mask", 1, kernels=planted) if night in (2, 8, 9, 10, 11) else pair("mask")
            store.add_run(pair("fine") + bad, commit=commit(night))
    page = report(kgate)
    assert page.all("h1")[0].text == "Gate failed"
    (problem,) = page.all("details", "problem")
    assert "open" in problem.attributes
    assert "mask/optimized" in problem.all("summary")[0].text
    assert "Since 0000008, 2020-09-21. Last good: 0000007" in problem.text
    assert "Kernel count_flags launches 0 → 1" in problem.text
    assert [row.split()[0] for row in page.all("table", "summary")[0].rows] == ["mask", "fine"]
    assert "mask/optimized downloads 1 ≤ 0 +1 worse 0 → 1 0000008" in page.part("history").rows[0]


def test_an_older_run_sees_only_the_history_before_it(kgate):
    with Store(kgate.db) as store:
        for night in range(5):
            store.add_run(pair("mask", downloads=int(night >= 3)), commit=commit(night))
    page = report(kgate, "id:3")
    assert page.all("h1")[0].text == "Gate passed"
    assert "3 nights" in page.part("history").text
    assert "0000003" not in page.text


def test_a_breach_with_no_past_blames_no_commit(kgate):
    with Store(kgate.db) as store:
        store.add_run(pair("mask", downloads=1), commit=commit(0))
    assert "Since Unknown" in report(kgate).all("details", "problem")[0].text
    with Store(kgate.db) as store:
        store.add_run(pair("mask", downloads=1), commit=commit(1))
    problem = report(kgate).all("details", "problem")[0].text
    assert "the first stored night" in problem and "Last good" not in problem


def test_another_branch_does_not_date_a_failure(kgate):
    with Store(kgate.db) as store:
        for night, branch in enumerate(["main", "main", "experiment", "main"]):
            store.add_run(pair("mask", int(night >= 2)), commit=commit(night), branch=branch)
    problem = report(kgate).all("details", "problem")[0].text
    assert "Since 0000003, this run. Last good: 0000001" in problem


def test_a_slowdown_with_equal_counts_names_the_kernel_and_the_driver(kgate):
    with Store(kgate.db) as store:
        for night in range(30):
            latency = (1.5e6 if night >= 20 else 1e6) + 1000 * (night % 3)
            kernels = {"cpu_gemm": (2, int(latency) - 10_000), "steady": (1, 10_000)}
            run = store.add_run(pair("conv", 0, latency, kernels=kernels), commit=commit(night))
            driver = "580" if night >= 20 else "570"
            store.db.execute(
                "INSERT INTO properties VALUES (?, 'environment', 'driver', ?)", (run, driver)
            )
    rules = "version: 1\nrules:\n  - match: conv/optimized\n    max: {latency_ns: 1200000}\n"
    problem = report(kgate, rules=rules).all("details", "problem")[0].text
    assert "Since 0000020" in problem
    assert "Slower kernel cpu_gemm" in problem and "steady" not in problem
    assert "none changed" in problem and "driver 570 → 580" in problem
    # No rule catches the step here, and the first screen still tells of it.
    passed = report(kgate)
    assert passed.all("h1")[0].text == "Gate passed"
    (step,) = passed.all("table", "trends")[0].rows
    assert step.startswith("conv/optimized latency") and "worse" in step and "0000020" in step


def test_a_spike_is_not_blamed_on_an_old_step_within_the_limit(kgate):
    with Store(kgate.db) as store:
        for night in range(40):
            latency = (1e6 if night < 15 else 1.3e6 if night < 39 else 3e6) + 1000 * (night % 3)
            store.add_run(pair("conv", latency=latency), commit=commit(night))
    rules = "version: 1\nrules:\n  - match: conv/optimized\n    max: {latency_ns: 2000000}\n"
    problem = report(kgate, rules=rules).all("details", "problem")[0].text
    assert "Since 0000039, this run. Last good: 0000038" in problem


def test_the_pairs_of_ab_speak_only_of_their_own_side_a(kgate):
    def side(store, uuid, name, other, latency, paired=None):
        result = Result("job", {"latency_ns": latency}, against_baseline=paired)
        run = store.add_run([result], source="ab", uuid=uuid)
        for key, value in {"ab.side": name, "ab.other": other}.items():
            store.db.execute(
                "INSERT INTO properties VALUES (?, 'setting', ?, ?)", (run, key, value)
            )

    with Store(kgate.db) as store:
        side(store, "aaaaaaaa-1", "a", "aaaaaaaa-0", 8e6)
        side(store, "aaaaaaaa-2", "a", "aaaaaaaa-3", 1e6)
        side(store, "aaaaaaaa-3", "b", "aaaaaaaa-2", 2e6, ("slower", 2, 1.6, 2.5))
    page = report(kgate, rules=None)
    assert page.all("h1")[0].text == "B is slower"
    assert "0.50× 0.40–0.62 slower 1.00 ms → 2.00 ms" in page.all("table", "summary")[0].rows[0]
    page = report(kgate, "--against", "id:1", rules=None)
    assert "4.00× separate runs" in page.all("table", "summary")[0].rows[0]
    assert "slower" not in page.all("body")[0].text


def test_a_wrong_answer_has_no_speed_up(kgate):
    wrong = Result("mask/optimized", {}, state="wrong", message="element 3 is NaN")
    with Store(kgate.db) as store:
        store.add_run(pair("mask"), commit=commit(0))
        store.add_run([pair("mask")[0], wrong], commit=commit(1))
    page = report(kgate)
    problem = page.all("details", "problem")[0].text
    assert "element 3 is NaN" in problem and "Last good: 0000000" in problem
    (row,) = page.all("table", "summary")[0].rows
    assert "wrong" in row and "×" not in row


def test_no_rule_or_no_result_is_not_a_pass(kgate):
    with Store(kgate.db) as store:
        store.add_run({"serve": {"kernels": 3}}, source="import")
        store.add_run([])
    assert report(kgate, "id:1", rules=None).all("h1")[0].text == "Not gated"
    assert report(kgate, "id:1").all("h1")[0].text == "Gate could not judge"
    assert report(kgate, "id:2", rules=None).all("h1")[0].text == "Gate could not judge"


def step(workload, kernels, syncs=None):
    metrics = {"kernels": (4 * kernels, kernels, kernels, kernels), "latency_ns": 1e6 * kernels}
    if syncs is not None:
        metrics["host_syncs"] = syncs
    launched = {"gemm": (4 * kernels, 4000)}
    return [
        Result(workload, {"kernels": 4 * kernels}),
        Result(f"{workload}/step", metrics, instances=4, kernels=launched),
    ]


def test_against_compares_workloads_of_any_name(kgate):
    with Store(kgate.db) as store:
        store.add_run(step("before", 10), source="import")
        store.add_run(step("after", 20, syncs=0), source="import")
    page = report(kgate, "--against", "id:1", rules=None)
    assert page.all("h1")[0].text == "Gate failed"
    assert "B has worse counts." in page.all("header")[0].text
    assert "2 results in common: 2 with a worse count." in page.all("header")[0].text
    (row,) = page.all("table", "summary")[0].rows
    assert "0.50× separate runs, no interval 10.0 ms → 20.0 ms kernels 10 → 20" in row
    changes = page.part("changes").rows
    assert "after/step kernels 10 20 +10 ▲ worse" in changes
    assert any(row.startswith("gemm after/step 10 20 +10") for row in changes)
    assert "host syncs host_syncs – 0 –" in page.part("of-after").rows


def test_traced_and_untraced_times_give_no_speed_up(kgate):
    with Store(kgate.db) as store:
        store.add_run(step("serve", 10), source="import", traced=False)
        store.add_run(step("serve", 20), source="import")
    (row,) = report(kgate, "--against", "id:1", rules=None).all("table", "summary")[0].rows
    assert "×" not in row and "10.0 ms" not in row


def test_the_published_result_keeps_its_hardware(kgate):
    with Store(kgate.db) as store:
        store.add_run(pair("conv"))
        store.db.execute(
            "UPDATE subjects SET published_hardware = 'A800', published_speedup = 1.41,"
            " published_result = '181 to 128 ms'"
        )
    published, ours = report(kgate).all("div", "published")[0].all("div")
    assert "not measured here" in published.text and "1.41× on A800 181 to 128" in published.text
    assert "2.00× on Test CPU" in ours.text and "CPU times" in ours.text


def test_findings_come_costliest_first(kgate):
    with Store(kgate.db) as store:
        store.add_run(step("serve", 10), source="import")
    with sqlite3.connect(kgate.db) as db:
        db.executemany(
            "INSERT INTO findings VALUES (1, ?, ?, ?, NULL, NULL, ?, NULL, NULL, 1, ?, ?)",
            [
                (0, 1, "cheap", "a little", 1e3, 0),
                (1, None, "unseen", "no operators were recorded", None, 1),
                (2, 2, "dear", "a lot", 5e6, 0),
                (3, None, "unpriced", None, None, 0),
            ],
        )
    page = report(kgate, rules=None)
    assert page.all("table", "summary")[0].rows[0].endswith("dear about 5.00 ms in all")
    findings = page.part("of-serve").all("table", "findings")[0]
    assert [name.text for name in findings.all("b")] == ["dear", "cheap", "unpriced"]
    assert "Could not look for unseen: no operators were recorded" in page.text


def test_bad_input_writes_nothing(kgate):
    assert "kgate.db" in kgate.refuses("report")
    with Store(kgate.db) as store:
        store.add_run(pair("mask"))
    assert "nosuch" in kgate.refuses("report", "nosuch")
    assert "nosuch" in kgate.refuses("report", "--against", "nosuch")
    assert "bad.yml" in kgate.refuses("report", "--rules", kgate.write("bad.yml", "rules: ["))
    assert "--single-file" in kgate.refuses("report", "--out", "page.html")
    assert "--out" in kgate.refuses("report", "--out", "")
    assert "bad.yml" in kgate.refuses("report", "--no-plots", "--out", "bad.yml/under")
    assert sorted(path.name for path in kgate.folder.iterdir()) == ["bad.yml", "kgate.db"]


def test_a_new_download_is_not_blamed_on_a_costlier_storm(kgate):
    def night(kernel_us, downloads):
        trace = Trace().range("step", 0, 2000)
        for i in range(20):
            trace.kernel("work", 50 * i + 1, dur=kernel_us)
        if downloads:
            trace.copy("DtoH (Device -> Pageable)", 1500, 4)
        imported(kgate, trace)

    night(kernel_us=21, downloads=False)
    kgate("accept")
    night(kernel_us=19, downloads=True)
    kgate("report", "--no-plots")
    page = (kgate.folder / "reports/out/index.html").read_text()
    cause = page.split("New finding")[1][:100]
    assert "hidden-sync" in cause and "launch-storm" not in cause
