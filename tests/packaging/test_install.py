"""An installed tree works on its own, and a user's suite builds against it."""

import re
import shutil
import subprocess

import pytest
from driver import BUILD, HAS_CUDA, ROOT, SANITIZED, Kgate, result

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized build is not installed")

EXAMPLE = ROOT / "examples" / "pinned-upload"


def make(*words):
    """Packs what is already built, whatever settings it was built with."""
    settled = ["-o", "all", f"SETTINGS={BUILD}/generated/unused", f"CUDA={int(HAS_CUDA)}"]
    subprocess.run(["make", "-s", "-C", ROOT, f"BUILD={BUILD}", *settled, *words], check=True)


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def guide_blocks(language):
    guide = (ROOT / "docs" / "suites.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", guide, re.DOTALL)


def test_the_guides_example_builds_and_runs_from_a_moved_install(tmp_path):
    make("install", f"DESTDIR={tmp_path}/staged", "PREFIX=/opt/kgate")
    prefix = (tmp_path / "staged/opt/kgate").rename(tmp_path / "moved")
    work = shutil.copytree(prefix / "share/doc/kgate/examples/pinned-upload", tmp_path / "work")
    sources = [(EXAMPLE / name).read_text() for name in ("scale.cu", "suite.c")]
    assert len("".join(sources).splitlines()) < 80

    kgate = Kgate(work, prefix / "bin" / "kgate")
    kgate.env["PKG_CONFIG_PATH"] = str(prefix / "lib" / "pkgconfig")
    kgate.env["PATH"] = f"{prefix}/bin:{kgate.env.get('CUDA_HOME')}/bin:{kgate.env['PATH']}"
    for_cpu, for_gpu = guide_blocks("sh")[:2]
    for commands in [for_cpu, for_gpu] if HAS_CUDA else [for_cpu]:
        subprocess.run(["sh", "-ec", commands], cwd=work, env=kgate.env, check=True)
    run = kgate.json("show")
    assert result(run, "pinned-upload/baseline")["metrics"]["pageable_copies"] == 1
    assert result(run, "pinned-upload/optimized")["metrics"]["pageable_copies"] == 0
    kgate("report")
    assert "pinned-upload" in (work / "reports/out/index.html").read_text()


def test_uninstall_removes_what_install_wrote_and_nothing_else(tmp_path):
    prefix = tmp_path / "a prefix"
    make("install", f"PREFIX={prefix}")
    assert {"share/man/man1/kgate.1", "include/kgate.h"} <= set(files_under(prefix))
    (prefix / "lib/kgate/mine.so").write_text("")
    make("uninstall", f"PREFIX={prefix}")
    assert files_under(prefix) == ["lib/kgate/mine.so"]


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs dpkg-deb")
def test_the_package_runs_the_main_job_in_an_empty_folder(tmp_path):
    make("deb", f"DEB_ROOT={tmp_path}/root", f"DEB_FOLDER={tmp_path}")
    subprocess.run(["dpkg-deb", "-x", *tmp_path.glob("*.deb"), tmp_path / "unpacked"], check=True)
    (tmp_path / "empty").mkdir()
    kgate = Kgate(tmp_path / "empty", tmp_path / "unpacked/usr/bin/kgate")
    kgate("run", "patch-embed", "--rounds", 0)
    assert kgate.json("gate")["verdict"] == "pass"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ver", "verify"),
        ("run pos-e", "pos-embed"),
        ("run --sh", "--shard"),
        ("run --size f", "full"),
    ],
)
def test_completion(typed, offered):
    script = (
        '. "$0"; COMP_WORDS=(kgate "$@"); COMP_CWORD=$#; _kgate; echo "${COMPREPLY[@]}"',
        BUILD / "share/bash-completion/completions/kgate",
    )
    done = subprocess.run(["bash", "-c", *script, *typed.split()], capture_output=True, text=True)
    assert done.stdout.split() == [offered]
