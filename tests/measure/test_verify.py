"""Tensor files, good and bad."""

import math
import struct

import pytest
from suite_cases import GOLDENS, TensorFile

SMOKE = GOLDENS / "pos-embed" / "smoke.safetensors"


def test_it_lists_what_does_not_apply_and_stores_nothing(kgate):
    report = kgate.json("verify", "--tensors", SMOKE)
    skipped = {entry["name"]: entry["against"] for entry in report["skipped"]}
    assert skipped["pos-embed/baseline"] == "out.embed_optimized"
    assert not kgate.db.exists()


@pytest.mark.parametrize("golden", sorted(GOLDENS.glob("*/*")), ids=lambda path: path.stem)
def test_one_corrupted_element_of_any_golden_fails(kgate, golden):
    altered = TensorFile(f"{golden.parent.name}/{golden.stem}")
    name = max(name for name in altered.tensors if name.startswith("out."))
    altered.values(name)[-1] += 1
    path = altered.save(kgate)
    report = kgate.json("verify", "--tensors", path, env={"KGATE_STRICT": "0"}, status=1)
    assert {check["against"] for check in report["checks"] if check["state"] != "ok"} == {name}


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_an_expected_value_that_is_no_number_fails(kgate, value):
    altered = TensorFile("pos-embed/smoke")
    altered.values("out.embed")[5] = value
    assert "element 5" in kgate("verify", "--tensors", altered.save(kgate), status=1).stdout


def test_a_wrong_count_fails(kgate):
    altered = TensorFile("mask-index/smoke")
    altered.values("out.d2h")[1] = 29
    done = kgate("verify", "--tensors", altered.save(kgate), status=1)
    assert "30 observed, 29 expected" in done.stdout


def drop_outputs(file):
    file.tensors = {name: entry for name, entry in file.tensors.items() if name.startswith("in.")}


@pytest.mark.parametrize(
    ("alter", "said"),
    [
        (lambda file: file.tensors.update({"out.extra": ["F32", [1], [0]]}), "nothing checks"),
        (lambda file: file.tensors.update({"out.embed": ["F32", [1], [0]]}), "has the shape [1]"),
        (lambda file: file.tensors.pop("in.table"), "no tensor in.table"),
        (drop_outputs, "no out.* tensor"),
        (lambda file: file.metadata.pop("suite"), "names no suite"),
        (lambda file: file.metadata.update(suite="./other.so"), "not built in"),
        (lambda file: file.metadata.update(hidden="33"), "the parameters make it [64,33]"),
        (lambda file: file.metadata.update(hidden="wide"), "whole number"),
        (lambda file: file.metadata.update(hidden=32), "must be a string"),
    ],
)
def test_a_file_that_makes_no_sense_is_refused(kgate, alter, said):
    altered = TensorFile("pos-embed/smoke")
    alter(altered)
    message = kgate.refuses("verify", "--tensors", altered.save(kgate))
    assert said in message and "altered.safetensors" in message


def with_header(header, data=b""):
    return struct.pack("<Q", len(header)) + header + data


def tensor(name, dtype, shape, first, end):
    return f'"{name}":{{"dtype":"{dtype}","shape":{shape},"data_offsets":[{first},{end}]}}'.encode()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "not a safetensors file"),
        (b"version: 1\nrules: []\n", "not a safetensors file"),
        (SMOKE.read_bytes()[:100], "cut short"),
        (SMOKE.read_bytes()[:-1], "cut short"),
        (b"\xff" * 8 + b"{}", "cut short"),
        (with_header(b'{"a":'), "not valid JSON"),
        (with_header(b'{"a":1}'), "needs a dtype"),
        (with_header(b"{%s}" % tensor("a", "F8", [1], 0, 1), b"1"), "its dtype is F8"),
        (with_header(b"{%s}" % tensor("a", "U8", [2**40, 2**40], 0, 0)), "sane size"),
        (with_header(b"{%s}" % tensor("a", "F32", [2], 0, 4), b"1234"), "it has 4 bytes"),
        (
            with_header(b"{%s,%s}" % tuple(tensor(n, "U8", [2], 0, 2) for n in "ab"), b"12"),
            "overlaps",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused(kgate, content, said):
    assert said in kgate.refuses("verify", "--tensors", kgate.write("broken", content))


def test_a_missing_file_a_folder_and_another_suites_file_are_refused(kgate):
    assert "No such file" in kgate.refuses("verify", "--tensors", "absent")
    assert "directory" in kgate.refuses("verify", "--tensors", ".")
    assert "not among those named" in kgate.refuses("verify", "mask-index", "--tensors", SMOKE)
