"""Git repositories of small programs whose GPU work the actor acts out."""

import os
import subprocess
import sys

from acting import ACTOR

PYTHON = sys.executable


def model(downloads):
    return f"DOWNLOADS = {downloads}\n"


def script(imports="from pkg.model import DOWNLOADS"):
    """A step with that many downloads. Each run adds a letter to $RUNS."""
    return f"""import os, sys
{imports}
open(os.environ["RUNS"], "a").write(str(DOWNLOADS))
work = ["push=step", "gpu.kernel=k"] + ["gpu.download=4"] * DOWNLOADS + ["gpu.sync", "pop"]
os.execv({str(ACTOR)!r}, ["actor", *work])
"""


def c_program(downloads):
    work = '"gpu.download=4", ' * downloads
    return f"""#include <unistd.h>
int main(void) {{ return execl("{ACTOR}", "actor", "gpu.kernel=k", {work}(char *)0); }}
"""


class Project:
    """Moves `kgate` into a repository in its folder, with a cache and a TMPDIR beside it."""

    def __init__(self, kgate, name="my project"):
        self.kgate, self.home = kgate, kgate.folder
        self.temporary = self.home / "tmp"
        self.temporary.mkdir(exist_ok=True)
        kgate.env = {
            k: v for k, v in kgate.env.items() if not k.startswith(("GIT_", "CI_", "PYTHON"))
        }
        kgate.env.update(
            TMPDIR=str(self.temporary),
            XDG_CACHE_HOME=str(self.home / "cache"),
            RUNS=str(self.home / "runs"),
            GIT_CONFIG_GLOBAL=str(self.home / "gitconfig"),
            GIT_CONFIG_NOSYSTEM="1",
        )
        (self.home / "gitconfig").write_text(
            "[user]\nname = t\nemail = t@example.com\n[protocol.file]\nallow = always\n"
        )
        self.enter(self.home / name)
        self.git("init", "-q", "-b", "main")
        self.write({".gitignore": "__pycache__\n"})

    def enter(self, folder):
        folder.mkdir(exist_ok=True)
        self.root = self.kgate.folder = folder
        self.kgate.db = folder / "kgate.db"

    def git(self, *words):
        done = subprocess.run(
            ["git", *map(str, words)], cwd=self.root, env=self.kgate.env, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
            # Python takes a source of the same size and second for the one that it has compiled.
            for compiled in path.parent.glob("__pycache__/*"):
                compiled.unlink()

    def commit(self, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "change")
        return self.git("rev-parse", "HEAD")

    def regress(self, source="", **more):
        """main downloads once, and the branch that is checked out three times."""
        files = {f"{source}pkg/__init__.py": "", f"{source}pkg/model.py": model(1)}
        base = self.commit({**files, "run.py": script(), **more})
        self.git("checkout", "-q", "-b", "topic")
        self.commit({f"{source}pkg/model.py": model(3)})
        return base

    def environment(self, folder):
        """A virtual environment: its Python and its folder of packages."""
        subprocess.run([PYTHON, "-m", "venv", "--without-pip", folder], check=True)
        return folder / "bin" / "python", next(folder.glob("lib/*/site-packages"))

    def runs(self):
        """The downloads of each run since the last call."""
        path = self.home / "runs"
        found = path.read_text() if path.exists() else ""
        path.write_text("")
        return found

    def snapshot(self):
        """Every file, .git's too, but for what Python compiles."""
        return {
            path: os.readlink(path) if path.is_symlink() else path.read_bytes()
            for path in self.root.rglob("*")
            if (path.is_symlink() or path.is_file()) and "__pycache__" not in path.parts
        }
