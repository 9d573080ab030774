"""Suites in Python files. These use no framework; tests/torch has those that do."""

import sys

import pytest
from driver import result

PAIR = '''
import kgate

@kgate.suite(sizes={"smoke": {"n": 8}, "full": {"n": 64}}OPTIONS)
def squares(n, device):
    """Squares by two routes."""
    values = [i + 0.5 for i in range(n)]
    return {
        "optimized": lambda: OPTIMIZED,
        "baseline": lambda: BASELINE,
    }
'''
RIGHT = "[x * x for x in values]"


def write(kgate, optimized=RIGHT, baseline="[x**2 for x in values]", options=""):
    source = PAIR.replace("OPTIMIZED", optimized).replace("BASELINE", baseline)
    kgate.write("pair.py", source.replace("OPTIONS", options))


@pytest.fixture(autouse=True)
def this_python(kgate):
    kgate.env["KGATE_PYTHON"] = sys.executable


def run(kgate, *words, **options):
    return kgate.json("run", "pair.py", "--device", "cpu", "--rounds", 6, *words, **options)


def test_a_pair_is_checked_timed_and_stored(kgate):
    write(kgate, "(print('noise'), [x * x for x in values])[1]")
    found = run(kgate, "--set", "n=4,5")
    assert found["complete"]
    assert [(entry["name"], entry["params"]["n"]) for entry in found["results"]] == [
        (f"squares/{variant}", n) for n in (4, 5) for variant in ("baseline", "optimized")
    ]
    optimized = result(kgate.json("show"), "squares/optimized", n=5)
    assert optimized["metrics"].keys() == {"rel_l2", "latency_ns"}
    assert optimized["metrics"]["rel_l2"] == 0
    assert optimized["metrics"]["latency_ns"] > 0
    assert optimized["against_baseline"]["pairs"] == 6


def test_list_and_verify_take_a_file(kgate):
    write(kgate)
    (listed,) = kgate.json("list", "pair.py")["suites"]
    assert (listed["name"], listed["summary"]) == ("squares", "Squares by two routes.")
    assert [(param["smoke"], param["full"]) for param in listed["params"]] == [("8", "64")]
    assert listed["params"][0]["medium"] == "64"
    assert kgate.json("verify", "pair.py")["verdict"] == "pass"


@pytest.mark.parametrize(
    ("optimized", "cause"),
    [
        ("[x * x + (x == 3.5) for x in values]", "differs from the baseline: element 3 is 13.2"),
        ("[float('nan')] * n", "element 0 is NaN"),
        ("values[1:]", "its shape is [7], not [8]"),
        ("None", "does not return 'output'"),
        ("{'y': [x * x for x in values]}", "does not return 'output'"),
    ],
)
def test_a_variant_whose_output_differs_is_not_timed(kgate, optimized, cause):
    write(kgate, optimized)
    found = run(kgate, status=1)
    wrong = result(found, "squares/optimized")
    assert wrong["state"] == "wrong" and cause in wrong["message"]
    assert "latency_ns" not in wrong["metrics"]
    assert result(found, "squares/baseline")["state"] == "ok"


def test_each_of_several_outputs_is_checked(kgate):
    write(kgate, "(values, {'a': values, 'b': 2.5})", "(values, {'a': values, 'b': 1.5})")
    found = run(kgate, status=1)
    assert result(found, "squares/baseline")["state"] == "ok"
    assert "output.1.b differs" in result(found, "squares/optimized")["message"]


def test_a_variant_cannot_pass_on_what_the_baseline_left(kgate):
    write(kgate, "values", "(values.__setitem__(0, 7.0), values)[1]")
    assert "element 0 is 0.5, not 7" in result(run(kgate, status=1), "squares/optimized")["message"]


def test_a_tolerance_applies_to_floats_alone(kgate):
    write(kgate, "[x * x * 1.001 for x in values]", options=", tolerance=0.01")
    assert result(run(kgate), "squares/optimized")["metrics"]["rel_l2"] == pytest.approx(1e-3, 0.01)
    write(kgate, "1001", "1000", options=", tolerance=0.01")
    run(kgate, status=1)


def test_a_reference_judges_the_baseline_too(kgate):
    write(kgate, f"{RIGHT}, 'reference': lambda: {RIGHT}", "values")
    found = run(kgate, status=1)
    assert [(entry["name"], entry["state"]) for entry in found["results"]] == [
        ("squares/baseline", "wrong"),
        ("squares/optimized", "ok"),
    ]


@pytest.mark.parametrize(
    ("optimized", "cause"),
    [
        ("1 / 0", "it raised ZeroDivisionError at pair.py:9: division by zero"),
        ("object()", "output is a object, which cannot be compared"),
        ("__import__('os').abort()", "Python was killed by signal 6"),
        ("__import__('time').sleep(600)", "hung while checking squares/optimized"),
    ],
)
def test_a_variant_that_fails_costs_only_itself(kgate, optimized, cause):
    write(kgate, optimized)
    found = run(kgate, "--timeout", 5 if "sleep" in optimized else 300, status=3)
    assert cause in result(found, "squares/optimized")["message"]
    assert result(found, "squares/baseline")["state"] == "ok"
    assert not found["complete"]


def test_a_suite_that_raises_is_stored_and_passes_no_gate(kgate):
    kgate.write("pair.py", "import kgate\n@kgate.suite\ndef broken(device):\n    {}['weights']\n")
    done = kgate("run", "pair.py", "--device", "cpu", status=3)
    assert "broken/baseline: it raised KeyError at pair.py:4: 'weights'" in done.stderr
    rules = kgate.write("r.yml", "version: 1\nrules:\n  - {match: broken/*, max: {rel_l2: 1}}\n")
    kgate("gate", "--rules", rules, status=3)


def test_a_baseline_with_no_output_checks_nothing(kgate):
    write(kgate, "None", "None")
    assert "returns no output" in result(run(kgate, status=3), "squares/optimized")["message"]


def test_parameters_keep_their_types(kgate):
    kgate.write(
        "pair.py",
        "import kgate, math\n"
        "SIZE = dict(shape=(2, 3), scale=0.1, fast=False, name='a', op=math.sin)\n"
        "@kgate.suite(sizes={'full': SIZE})\n"
        "def typed(device, **given):\n"
        "    print('given', given)\n"
        "    return {'baseline': lambda: 1}\n",
    )
    words = ["--set=shape=4,5,6", "--set=scale=2", "--set=fast=true", "--set=name=other"]
    said = kgate("verify", "pair.py", *words).stderr
    assert "{'shape': (4, 5, 6), 'scale': 2.0, 'fast': True, 'name': 'other', 'op': <built" in said


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = 1", "no function marked @kgate.suite"),
        ("def f(:", "SyntaxError"),
        ("@kgate.suite\ndef f(device): return {'fast': int}", "with a 'baseline'"),
        ("@kgate.suite\ndef f(device): return {'baseline': 1}", "must be a named function"),
        ("@kgate.suite\ndef f(): pass", "f must take (device)"),
        ("@kgate.suite(sizes={'big': {}})\ndef f(device): pass", "not 'big'"),
        ("@kgate.suite(tolerance=-1)\ndef f(device): pass", "a tolerance is a number"),
        ("@kgate.suite(tolerance={'y': 0.1})\ndef f(device): return {'baseline': int}", "'y'"),
        ("@kgate.suite(name='pos-embed')\ndef f(device): return {'baseline': int}", "built-in"),
        ("@kgate.suite\ndef f(device): return {'baseline': int, 'a/b': int}", "'a/b'"),
    ],
)
def test_a_bad_file_is_refused(kgate, source, cause):
    kgate.write("pair.py", f"import kgate\n{source}\n")
    assert cause in kgate("run", "pair.py", "--device", "cpu", status=2).stderr.splitlines()[-1]
    assert not kgate.db.exists() or kgate.json("runs")["runs"] == []


def test_a_missing_python_or_package_names_the_remedy(kgate):
    kgate.write("pair.py", "import a_framework_that_is_absent\n")
    assert "--python names another" in kgate("list", "pair.py", status=3).stderr
    assert "--python" in kgate("list", "pair.py", "--python", "./absent", status=3).stderr
    assert "cannot read absent.py" in kgate.refuses("run", "absent.py")


def test_a_dry_run_takes_no_c_suite_and_no_times(kgate):
    write(kgate)
    assert "only suites in Python" in kgate.refuses("run", "pos-embed", "--device", "dry")
    assert "times nothing" in kgate.refuses("run", "pair.py", "--device", "dry", "--rounds", 5)
    assert "--device dry" in kgate.refuses("run", "pair.py", "--device=cpu", "--values=all")
    assert "h100" in kgate.refuses("run", "pair.py", "--device", "dry:z80")
