"""The wheel, installed in a fresh environment outside the checkout, does what the README shows."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from driver import BUILD, ROOT

README = (ROOT / "README.md").read_text()
(WHEEL,) = BUILD.glob("dist/*.whl")


def site_packages(python):
    asked = "import sysconfig; print(sysconfig.get_path('purelib'))"
    return Path(subprocess.check_output([python, "-c", asked], text=True).strip())


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """It borrows PyTorch and pytest from another environment of the same Python."""
    lender = os.environ["KGATE_TORCH_PYTHON"]
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([lender, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", "--no-index", WHEEL], check=True)
    (site_packages(folder / "bin/python") / "borrowed.pth").write_text(str(site_packages(lender)))
    return folder


@pytest.fixture
def shell(environment, tmp_path):
    def run(command, status=0, path=f"{environment}/bin:/usr/bin:/bin"):
        variables = {"PATH": path, "HOME": str(tmp_path / "home"), "OMP_NUM_THREADS": "1"}
        done = subprocess.run(
            command, shell=True, cwd=run.folder, env=variables, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    run.folder = tmp_path / "work"
    run.folder.mkdir()
    return run


def test_auditwheel_confirms_the_glibc_floor_in_its_name():
    said = subprocess.check_output([BUILD / "wheel-tools/bin/auditwheel", "show", WHEEL], text=True)
    (tag,) = re.findall(r"py3-none-(manylinux_2_\d+_\w+)\.whl", WHEEL.name)
    assert f'consistent with the following platform tag: "{tag}"' in " ".join(said.split())


def test_the_package_is_typed_and_does_not_import_pytorch(shell, environment):
    shell("""python -c 'import kgate, sys; assert "torch" not in sys.modules' """)
    assert (site_packages(environment / "bin/python") / "kgate/py.typed").exists()


def test_it_imports_gates_and_reports_with_no_other_program(shell, environment):
    alone = {"path": f"{environment}/bin"}
    traces = ROOT / "tests" / "traces"
    shell(f"kgate import --name w {traces}/mask_after.json.gz && kgate accept", **alone)
    shell(f"kgate import --name w {traces}/mask_before.json.gz", **alone)
    assert "FAIL" in shell("kgate gate", status=1, **alone)
    shell("kgate compare previous latest && kgate report", **alone)
    page = (shell.folder / "reports/out/index.html").read_text()
    assert "<table" in page and "install gnuplot" in page


def test_the_readmes_first_command_prints_what_it_shows(shell):
    (added,) = re.findall(r"^Add `(.*?)` to the step", README, re.MULTILINE)
    command, shown = re.search(r"```console\n\$ (.*?)\n(.*?)```", README, re.DOTALL).groups()
    example = shell.folder / "examples/pytorch/decode.py"
    example.parent.mkdir(parents=True)
    shutil.copy(ROOT / "examples/pytorch/decode.py", example)
    shell("git init -q -b main && git add . && git -c user.name=t -c user.email=t commit -qm one")
    example.write_text(f"{example.read_text()}{' ' * 12}{added}\n")
    printed = shell(command, status=1)
    assert all(part in printed for part in shown.split("...\n"))


@pytest.mark.parametrize("source", re.findall(r"```python\n(.*?)```", README, re.DOTALL))
def test_the_readmes_python_examples_run_as_written(shell, source):
    (shell.folder / "test_example.py").write_text(source)
    assert "1 passed" in shell("python -m pytest --kgate-device dry")
    (shell.folder / "test_example.py").write_text(
        source.replace("model(batch)", "model(batch).cpu()")
    )
    assert "1 failed" in shell("python -m pytest --kgate-device dry", status=1)
