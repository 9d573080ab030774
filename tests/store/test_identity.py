"""Which runs join in a group, serve as a reference, and speak for the checkout."""

import json
import subprocess

import pytest
from chrome_trace import steps
from stores import Result, Store

ONE = {"conv/baseline": {"kernels": 1}}


def load(kgate, *options, name="w", env=None, **members):
    path = kgate.write("trace.json", steps(2, **members).text())
    return kgate.json("import", "--name", name, path, *options, env=env)


def test_ranks_of_one_job_join_and_a_rank_that_ran_again_replaces_itself(kgate):
    def add(rank, kernels):
        load(
            kgate, "--group", "g", kernels=kernels, distributedInfo={"rank": rank, "world_size": 3}
        )
        run = kgate.json("show", "g")
        wholes = [entry for entry in run["results"] if entry["name"] == "w"]
        return run["complete"], {entry["rank"]: entry["metrics"]["kernels"] for entry in wholes}

    add(0, 1)
    assert add(1, 2) == (False, {0: 2, 1: 4})
    assert add(2, 3) == (True, {0: 2, 1: 4, 2: 6})
    assert add(1, 4) == (True, {0: 2, 1: 8, 2: 6})


def test_nodes_with_several_ranks_leave_no_partial_total(kgate):
    with Store(kgate.db) as store:
        for ranks in (0, 1), (2, 3):
            results = [Result("w", {"kernels": 1}, rank=rank) for rank in (None, *ranks)]
            store.add_run(results, source="record", group="g")
    assert [entry["rank"] for entry in kgate.json("show")["results"]] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("shards", "complete"),
    [
        ([("a", "a b"), ("b", "a b")], True),
        ([("a", "a b"), ("d", "c d")], False),
        ([("a", None), ("b", None)], True),
        ([("a", None), ("a", None)], False),
    ],
)
def test_shards_must_share_out_one_list(kgate, shards, complete):
    with Store(kgate.db) as store:
        for index, (suite, whole_list) in enumerate(shards, 1):
            run = store.add_run({f"{suite}/v": {}}, group="g", shard=(index, 2))
            if whole_list:
                setting = "INSERT INTO properties VALUES (?, 'setting', 'shard.suites', ?)"
                store.db.execute(setting, (run, whole_list))
    assert kgate.json("show")["complete"] == complete


@pytest.mark.parametrize(
    ("state", "commit", "kept"),
    [("wrong", "a", "wrong"), ("wrong", "b", "ok"), ("error", "a", "ok")],
)
def test_a_retry_does_not_undo_a_wrong_output(kgate, state, commit, kept):
    with Store(kgate.db) as store:
        store.add_run([Result("conv/baseline", {}, state=state)], group="g", commit="a")
        store.add_run(ONE, group="g", commit=commit)
    assert [entry["state"] for entry in kgate.json("show")["results"]] == [kept]


@pytest.mark.parametrize(
    ("first", "second", "complete"),
    [
        (("cpu", "A"), ("cpu", "B"), True),
        (("cuda", "A"), ("unknown", None), True),
        (("cuda", "A"), ("cuda", "B"), False),
        (("cuda", "A"), ("dry", "A"), False),
    ],
)
def test_a_group_has_one_device(kgate, first, second, complete):
    with Store(kgate.db) as store:
        for suite, (kind, name) in ("a", first), ("b", second):
            store.add_run({f"{suite}/v": {}}, group="g", device_kind=kind, device_name=name)
    assert kgate.json("show")["complete"] == complete


def previous(kgate):
    return kgate.json("compare", "previous", "latest")["a"]["run"]


def test_the_previous_run_has_the_same_identity(kgate):
    load(kgate, name="m")
    load(kgate, "--skip", "ProfilerStep:1", name="m")
    load(kgate, name="m, big")
    load(kgate, name="m")
    assert previous(kgate) == 1


def test_a_dry_run_is_its_own_device_and_says_so(kgate):
    with Store(kgate.db) as store:
        for kind in "dry", "cuda", "dry":
            store.add_run(ONE, device_kind=kind, device_name="H100")
    assert previous(kgate) == 1
    assert kgate("runs").stdout.count("H100 (dry run)") == 2
    assert kgate("history", "--all").stdout.count("dry run of H100") == 1


def test_prune_keeps_the_newest_complete_run(kgate):
    with Store(kgate.db) as store:
        for complete in True, True, False, False, False:
            store.add_run(ONE, complete=complete)
    assert kgate.json("prune", "--keep", 2)["pruned"] == [1, 3]


def commit(kgate, *changed):
    kgate.env = {name: value for name, value in kgate.env.items() if not name.startswith("GIT_")}
    for name in changed:
        path = kgate.folder / name
        kgate.write(name, (path.read_text() if path.exists() else "") + "# more\n")
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for words in (
        ["init"],
        ["add", "--", *changed],
        ["commit", "--allow-empty", "-m", "change"],
        ["checkout", "--detach"],
    ):
        subprocess.run(
            [*git, *words], cwd=kgate.folder, env=kgate.env, check=True, capture_output=True
        )


@pytest.mark.parametrize(
    ("changed", "status"),
    [(["baselines/w.yml"], 0), (["baselines/w.yml", "model.py"], 3), (["model.py"], 3), ([], 3)],
)
def test_the_latest_run_must_be_of_the_code_that_is_checked_out(kgate, changed, status):
    commit(kgate, "model.py")
    load(kgate)
    kgate("accept")
    commit(kgate, *changed)
    kgate("gate", status=status)
    kgate("gate", "id:1")
    load(kgate, "--commit", "elsewhere")
    kgate("gate")


def pull_request(branch, into, **more):
    return {"GITHUB_HEAD_REF": branch, "GITHUB_BASE_REF": into, **more}


def test_a_forks_branch_is_not_ours(kgate):
    commit(kgate)

    def event(owner):
        sides = {"head": owner, "base": "ours"}
        request = {side: {"repo": {"full_name": f"{name}/x"}} for side, name in sides.items()}
        return str(kgate.write(f"{owner}.json", json.dumps({"pull_request": request})))

    gitlab = {"CI_COMMIT_REF_NAME": "v2", "CI_MERGE_REQUEST_PROJECT_ID": "1"}
    for env, branch in [
        (pull_request("main", "main"), "fork:main"),
        (pull_request("v2", "main", GITHUB_EVENT_PATH=event("ours")), "v2"),
        (pull_request("v2", "main", GITHUB_EVENT_PATH=event("theirs")), "fork:v2"),
        (gitlab | {"CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "1"}, "v2"),
        (gitlab | {"CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "2"}, "fork:v2"),
    ]:
        assert load(kgate, env=env)["branch"] == branch


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("2024-03-01", "2024-03-01T00:00:00Z"),
        (" 2024/3/1 2:30\r", "2024-03-01T02:30:00Z"),
        ("2024-03-01T02:30:05.25Z", "2024-03-01T02:30:05Z"),
        ("2024-03-01 02:30:05 +0100", "2024-03-01T01:30:05Z"),
        ("2024-03-01T02:30-05:30", "2024-03-01T08:00:00Z"),
        ("Fri Mar 1 02:30:05 2024 +0100", "2024-03-01T01:30:05Z"),
        ("Fri Mar  1 02:30:05 UTC 2024", "2024-03-01T02:30:05Z"),
        ("20240301", "2024-03-01T00:00:00Z"),
        ("@1709260205", "2024-03-01T02:30:05Z"),
    ],
)
def test_an_old_trace_takes_its_place_in_time(kgate, typed, stored):
    commit(kgate)
    load(kgate)
    run = load(kgate, "--date", typed)
    assert (run["created"], run["commit"]) == (stored, None)
    assert kgate.json("show")["run"] == 1


@pytest.mark.parametrize("typed", ["03/01/2024", "2024-02-30", "2024-03-01 x", "", "9999-01-01"])
def test_a_doubtful_date_is_refused(kgate, typed):
    assert "--date" in kgate.refuses(
        "import", kgate.write("t.json", steps(1).text()), "--date", typed
    )


def test_a_group_of_ranks_is_accepted_and_gated(kgate):
    def night(group, *kernels):
        for rank, count in enumerate(kernels):
            load(kgate, "--group", group, kernels=count, distributedInfo={"rank": rank})

    night("accepted", 2, 3)
    kgate("accept")
    for group, kernels, status in ("same", (2, 3), 0), ("rise", (3, 3), 1), ("lost", (2,), 3):
        night(group, *kernels)
        kgate("gate", status=status)
