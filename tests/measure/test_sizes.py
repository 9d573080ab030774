"""The size `medium`: `full`, but for what a suite says."""

import subprocess

import pytest
from driver import ROOT

SUITE = """
#include "kgate.h"
static void *setup(kg_case *c) { return c; }
static void hook(kg_case *c, void *state) {}
static const kg_param params[] = {
    {"n", KG_PARAM_INTEGER, "1", "100", 1, 100}, {"nn", KG_PARAM_INTEGER, "2", "200", 1, 200}, {0}};
static const kg_variant variants[] = {{"baseline", "", hook}, {0}};
const kg_suite kgate_suite = {KG_INTERFACE_VERSION, "own", "", params, variants, setup, hook};
"""


def own_suite(kgate, medium):
    listed = f'const char *const kgate_medium[] = {{"{medium}", 0}};' if medium else ""
    source, built = kgate.write("own.c", SUITE + listed), kgate.folder / "own.so"
    headers = ROOT / "harness" / "include"
    subprocess.check_call(["cc", "-shared", "-fPIC", "-I", headers, source, "-o", built])
    return built


@pytest.mark.parametrize(("medium", "values"), [(None, ["100", "200"]), ("nn=7,8", ["100", "7,8"])])
def test_a_suite_gives_what_differs_from_full(kgate, medium, values):
    (listed,) = kgate.json("list", own_suite(kgate, medium))["suites"]
    assert listed["sizes"] == ["smoke", "medium", "full"]
    assert [param["medium"] for param in listed["params"]] == values


@pytest.mark.parametrize("medium", ["m=7", "n"])
def test_a_medium_value_of_no_parameter_is_refused(kgate, medium):
    assert f"'{medium}' in kgate_medium" in kgate.refuses("list", own_suite(kgate, medium))


def test_a_medium_run_is_accepted_and_gated_as_such(kgate):
    words = ("run", "patch-embed", "--device", "cpu", "--rounds", 0, "--variant", "optimized")
    run = kgate.json(*words, "--size", "medium", env={"KGATE_STRICT": "0"})
    assert run["results"][0]["params"]["patches"] == 256
    kgate("accept", "--out", "accepted.yml")
    assert "size: medium" in (kgate.folder / "accepted.yml").read_text()
    kgate("gate", "--rules", "accepted.yml")
