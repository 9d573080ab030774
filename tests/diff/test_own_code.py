"""The base runs the base's code, or `kgate diff` refuses. The base downloads once, the change
three times, so the runs "13" show that each side ran its own."""

import shutil
import subprocess

import pytest
from acting import ACTOR, traces
from projects import PYTHON, Project, c_program, model, script

pytestmark = traces

FINDER = """import sys, importlib.util
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name == "pkg":
            return importlib.util.spec_from_file_location(name, {!r})
sys.meta_path.{}
"""


def by_pth(source, packages):
    (packages / "pkg.pth").write_text(f"{source}\n")


def by_finder(place):
    def install(source, packages):
        (packages / "finder.py").write_text(FINDER.format(f"{source}/pkg/__init__.py", place))
        (packages / "pkg.pth").write_text("import finder\n")

    return install


def by_folder_link(source, packages):
    (packages / "pkg").symlink_to(source / "pkg")


def by_link_farm(source, packages):
    (packages / "pkg").mkdir()
    for name in ("__init__.py", "model.py"):
        (packages / "pkg" / name).symlink_to(source / "pkg" / name)


def diff(kgate, project, *words, **how):
    kgate("diff", *words, status=1, **how)
    return project.runs()


def refusal(kgate, *words, **how):
    return kgate("diff", *words, status=3, **how).stderr


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize(
    "install",
    [
        by_pth,
        by_finder("append(Finder)"),
        by_finder("insert(0, Finder)"),
        by_folder_link,
        by_link_farm,
    ],
)
def test_editable_installs_are_redirected(kgate, project, install, inside):
    project.regress("src/")
    python, packages = project.environment((project.root if inside else project.home) / ".venv")
    install(project.root / "src", packages)
    assert diff(kgate, project, "--", ".venv/bin/python" if inside else python, "run.py") == "13"


def test_a_farm_of_links_in_the_tree_finds_a_module_that_the_change_drops(kgate, project):
    imports = "from pkg.model import DOWNLOADS\nif DOWNLOADS == 1: import pkg.old"
    project.regress("src/", **{"run.py": script(imports), "src/pkg/old.py": ""})
    project.git("rm", "-q", "src/pkg/old.py")
    (project.root / "farm").mkdir()
    by_link_farm(project.root / "src", project.root / "farm")
    assert diff(kgate, project, "--", PYTHON, "run.py", env={"PYTHONPATH": "farm"}) == "13"


def test_paths_into_the_working_tree_are_redirected(kgate, project):
    tool = f'#!/bin/sh\nPYTHONPATH="${{0%/*}}/../src" exec {PYTHON} "${{0%/*}}/../run.py"\n'
    project.write({"bin/tool": tool})
    (project.root / "bin/tool").chmod(0o755)
    (project.root / "linked").symlink_to(project.root / "src")
    project.regress("src/")
    alias = project.home / "alias"
    alias.symlink_to(project.root)
    root = project.root
    for path in (root / "src", alias / "src", "linked", "../my project/src"):
        env = {"PYTHONPATH": f"/nowhere:{path}"}
        assert diff(kgate, project, "--", PYTHON, root / "run.py", env=env) == "13"
    assert diff(kgate, project, "--", "tool", env={"PATH": f"{root}/bin:/usr/bin:/bin"}) == "13"
    assert diff(kgate, project, "--", "sh", "-c", f"cd '{root}' && bin/tool") == "13"
    outside = project.home / "outside.py"
    outside.write_text(script(f"sys.path.insert(0, '{root}/src')\nfrom pkg.model import DOWNLOADS"))
    assert diff(kgate, project, "--", PYTHON, outside) == "13"


def test_a_subfolder_and_the_repositorys_neighbours(kgate, project):
    (project.home / "beside.txt").write_text("")
    imports = "open('../../beside.txt')\nsys.path.append('..')\nfrom pkg.model import DOWNLOADS"
    project.regress(**{"bench/run.py": script(imports)})
    kgate.folder = project.root / "bench"
    assert diff(kgate, project, "--", PYTHON, "run.py") == "13"


def test_the_users_sitecustomize_still_runs(kgate, project):
    project.regress(
        **{"site/sitecustomize.py": "import os\nopen(os.environ['RUNS'], 'a').write('s')"}
    )
    assert diff(kgate, project, "--", PYTHON, "run.py", env={"PYTHONPATH": "site"}) == "s1s3"


def test_a_module_that_the_change_adds_is_not_the_bases(kgate, project):
    imports = "try: from pkg.new import DOWNLOADS\nexcept ImportError: DOWNLOADS = 1"
    project.regress("src/", **{"run.py": script(imports)})
    project.write({"src/pkg/new.py": model(3)})
    assert diff(kgate, project, "--", PYTHON, "run.py", env={"PYTHONPATH": "src"}) == "13"


def test_what_cannot_be_redirected_is_refused(kgate, project):
    fixed = project.root / "pkg/model.py"
    project.regress(**{"run.py": script(f"exec(open({str(fixed)!r}).read())")})
    assert f"the base used the working tree's {fixed}" in refusal(kgate, "--", PYTHON, "run.py")


def test_a_python_that_ignores_the_environment_is_refused_with_compiled_modules(kgate, project):
    project.regress("src/")
    python, packages = project.environment(project.home / "env")
    by_pth(project.root / "src", packages)
    subprocess.run([python, "-m", "compileall", "-q", project.root / "src"], check=True)
    assert "working tree's" in refusal(kgate, "--", python, "-I", "run.py")


@pytest.mark.parametrize("downloads", [1, 2, 3])
def test_an_installed_copy_is_refused_unless_each_side_installs(kgate, project, downloads):
    project.regress("src/")
    python, packages = project.environment(project.home / "env")
    shutil.copytree(project.root / "src/pkg", packages / "pkg")
    (packages / "pkg/model.py").write_text(model(downloads))
    assert "in place of its own src/pkg/model.py" in refusal(kgate, "--", python, "run.py")
    project.runs()
    install = f"rm -r {packages}/pkg && cp -r src/pkg {packages}"
    assert diff(kgate, project, "--build", install, "--", python, "run.py") == "13"


def test_a_command_from_elsewhere_is_refused(kgate, project):
    project.regress()
    assert "no file of this repository" in refusal(kgate, "--", ACTOR, "gpu.kernel=k", "gpu.sync")


def test_compiled_code_needs_a_build_on_each_side(kgate, project):
    recipe = "out/app: app.c\n\tmkdir -p out && cc app.c -o $@\n"
    project.commit({"app.c": c_program(1), "Makefile": recipe, ".gitignore": "out\n"})
    project.write({"app.c": c_program(3)})
    subprocess.run(["make", "-s"], cwd=project.root, env=kgate.env, check=True)
    before = project.snapshot()
    assert "--build" in refusal(kgate, "--", "out/app")
    optional = f"[ -e out/app ] && exec out/app; exec {ACTOR} repeat=3 gpu.download=4 end"
    assert "--build" in refusal(kgate, "--", "sh", "-c", optional)
    kgate("diff", "--build", "make", "--", project.root / "out/app", status=1)
    kgate("diff", "--", "sh", "-c", "make && out/app", status=1)
    kgate("diff", "--share", "out/app", "--", "out/app")
    assert project.snapshot() == before
    assert "--build in the base" in refusal(kgate, "--build", "false", "--", "out/app")


def test_a_build_outside_the_repository_must_be_renewed_for_each_side(kgate, project):
    project.commit({"app.c": c_program(1), "settings": ""})
    project.write({"app.c": c_program(3)})
    app = project.home / "app"
    subprocess.run(["cc", project.root / "app.c", "-o", app], check=True)
    run = ["--", "sh", "-c", f"cat settings; {app}"]
    assert "touches app.c, which nothing compiled" in refusal(kgate, *run)
    by_time = ["--build", f"[ {app} -nt app.c ] || cc app.c -o {app}"]
    for _ in range(2):
        assert "as the base had built it" in refusal(kgate, *by_time, *run)
    kgate("diff", "--build", f"cc app.c -o {app}", *run, status=1)
    done = kgate("ab", "HEAD", "--build", f"cc app.c -o {app}", *run, status=3)
    assert "as the working tree had built it" in done.stderr


def test_untracked_data_and_scripts_reach_the_base(kgate, project):
    project.regress(**{".gitignore": "__pycache__\ndata\n*.bin\n"})
    reads = "import helper\n[open(name) for name in ('data/a/b', 'data/many/7', 'w.bin', 'in.csv')]"
    project.write({f"data/many/{i}": "" for i in range(1100)})
    project.write({"data/a/b": "", "w.bin": "w" * 5_000_000, "in.csv": "", "mine/helper.py": ""})
    project.write({"mine/run.py": script(f"{reads}\nfrom pkg.model import DOWNLOADS")})
    assert diff(kgate, project, "--", PYTHON, "mine/run.py", env={"PYTHONPATH": "."}) == "13"


def test_the_base_does_not_write_to_the_working_trees_files(kgate, project):
    writes = (
        "if DOWNLOADS == 1: open('big', 'w'), open('small', 'a').write('x'), open('out/f', 'w')"
    )
    project.regress(**{"run.py": script(f"from pkg.model import DOWNLOADS\n{writes}")})
    project.write({"big": "w" * 5_000_000, "small": "", "out/old": ""})
    before = project.snapshot()
    assert diff(kgate, project, "--", PYTHON, "run.py") == "13" and project.snapshot() == before


def test_the_working_trees_own_links_are_written_through(kgate, project):
    project.regress(
        **{
            "run.py": script(
                "from pkg.model import DOWNLOADS\nopen('last', 'w').write(str(DOWNLOADS))"
            )
        }
    )
    project.write({"first": ""})
    (project.root / "last").symlink_to(project.root / "first")
    assert diff(kgate, project, "--", PYTHON, "run.py") == "13"
    assert (project.root / "first").read_text() == "3"


def test_a_script_that_the_change_adds_can_be_shared(kgate, project):
    project.regress()
    project.commit({"new.py": script()})
    assert "--share new.py" in refusal(kgate, "--", PYTHON, "new.py")
    project.runs()
    assert diff(kgate, project, "--share", "new.py", "--", PYTHON, "new.py") == "13"


def test_a_submodule_is_at_the_bases_commit(kgate, project):
    kgate.folder = project.home
    library = Project(kgate, "library")
    old = library.commit({"model.py": model(1)})
    library.commit({"model.py": model(3)})
    project.enter(project.root)
    project.git("submodule", "add", "-q", library.root, "pkg")
    project.git("-C", "pkg", "checkout", "-q", old)
    project.commit({"run.py": script("open('pkg/data')\nfrom pkg.model import DOWNLOADS")})
    project.git("-C", "pkg", "checkout", "-q", "main")
    project.write({"pkg/data": ""})
    before = project.snapshot()
    assert diff(kgate, project, "--", PYTHON, "run.py") == "13" and project.snapshot() == before


def test_a_hooks_variables_and_a_linked_worktree(kgate, project):
    asks = "os.system('git describe --tags >> $RUNS')\nfrom pkg.model import DOWNLOADS"
    project.git("tag", "v1", project.regress(**{"run.py": script(asks)}))
    project.git("tag", "v2")
    project.git("worktree", "add", "-q", "--detach", project.home / "second")
    project.enter(project.home / "second")
    env = {"GIT_DIR": project.git("rev-parse", "--absolute-git-dir")}
    assert diff(kgate, project, "--", PYTHON, "run.py", env=env) == "v1\n1v2\n3"
