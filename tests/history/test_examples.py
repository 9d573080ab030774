"""The scripts and the workflow in examples/ci."""

import json
import re
import shlex
import subprocess

import pytest
from driver import PROGRAM, ROOT
from stores import Result, Store

EXAMPLES = ROOT / "examples" / "ci"


def shell(kgate, *words, status=0, **variables):
    env = (
        kgate.env
        | {"PATH": f"{PROGRAM.parent}:{kgate.env['PATH']}", "KGATE_STRICT": "0"}
        | variables
    )
    done = subprocess.run(words, cwd=kgate.folder, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


SMALL = "--device cpu --size smoke --rounds 1 --variant fused pos-embed position-ids"


def measure_shard(kgate, shard):
    slurm = {"SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_COUNT": "2", "SLURM_ARRAY_TASK_MIN": "0"}
    slurm |= {"SLURM_ARRAY_TASK_ID": str(shard - 1), "KGATE_RUN_OPTIONS": SMALL}
    shell(kgate, EXAMPLES / "measure.sbatch", **slurm)


def judge_night(kgate, status):
    words = [EXAMPLES / "judge-night.sh", "kgate.db", "night-7", "shards/7"]
    return shell(kgate, *words, status=status, KGATE_RUN_OPTIONS=SMALL)


def test_a_slurm_night_needs_all_its_shards(kgate):
    judge_night(kgate, status=3)
    measure_shard(kgate, 1)
    assert "missing shard 2/2" in judge_night(kgate, status=3)
    measure_shard(kgate, 2)
    assert "too few nights" in judge_night(kgate, status=0)


def commit_build(kgate, latency_ns):
    """A checkout whose kgate is ours, but gives this time for every sample."""
    answer = shlex.quote(json.dumps({"latency_ns": latency_ns}))
    sample = f'[ "$1" = sample ] && exec echo {answer}'
    kgate.write("bin/kgate", f'#!/bin/sh\n{sample}\nexec "{PROGRAM}" "$@"\n').chmod(0o755)
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for words in ["init"], ["add", "bin"], ["commit", "--allow-empty", "-m", "change"]:
        shell(kgate, *git, *words)
    return shell(kgate, *git, "rev-parse", "HEAD").strip()


@pytest.mark.parametrize(
    ("latency_ns", "build", "status", "said"),
    [
        (1200, "true", 1, "; confirmed by run"),
        (1000, "true", 0, "not confirmed by run"),
        (1200, "false", 0, "if the next night"),
    ],
)
def test_a_suspect_is_timed_against_the_last_good_commit(kgate, latency_ns, build, status, said):
    kgate.env = {name: value for name, value in kgate.env.items() if not name.startswith("GIT_")}
    kgate.env["KGATE_BUILD_COMMAND"] = build
    good = commit_build(kgate, 1000)
    commit_build(kgate, latency_ns)
    for shard in (1, 2):
        measure_shard(kgate, shard)
    tonight = kgate.json("show", "--db", "shards/7/2.db")
    # No machine runs a suite in a nanosecond, so tonight is suspect.
    past = [
        Result(r["name"], {"latency_ns": 1}, r["params"])
        for r in tonight["results"]
        if r["name"].endswith("/fused")
    ]
    with Store(kgate.db) as store:
        for _ in range(10):
            store.add_run(past, commit=good, branch="main", device_name=tonight["device"]["name"])
    assert said in judge_night(kgate, status)
    assert ("<failure" in (kgate.folder / "gate.xml").read_text()) == (status == 1)
    assert len(shell(kgate, "git", "worktree", "list").splitlines()) == 1


def test_the_workflows_commands_run(kgate):
    workflow = (EXAMPLES / "github-actions.yml").read_text()
    lines = [line.strip() for line in re.sub(r"\\\n", "", workflow).splitlines()]
    commands = [line for line in lines if line.startswith("kgate ")]
    assert [shlex.split(line)[1] for line in commands] == ["run", "gate", "run"]
    variables = {"KGATE_RUN_OPTIONS": SMALL, "SHARD": "1/2", "GROUP": "night"}
    variables["GITHUB_REF_NAME"] = "main"
    shell(kgate, "sh", "-c", f"{commands[0]} pos-embed && kgate accept && {commands[1]}")
    shell(kgate, "sh", "-c", commands[2], **variables)
    assert kgate.json("show", "group:night", "--db", "shard.db")["complete"] is False
