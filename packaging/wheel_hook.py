"""Hatchling's hook: builds the C core with make, and puts it in the wheel as kgate/core."""

import os
import platform
import re
import shutil
import subprocess
from importlib.metadata import files
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def glibc_floor(core: Path) -> str:
    """The newest glibc that any symbol asks for, as "2_34"."""
    binaries = [*core.glob("bin/*"), *core.rglob("*.so*")]
    needs = subprocess.check_output(["objdump", "-p", *binaries], text=True)
    return f"2_{max(int(minor) for minor in re.findall(r'GLIBC_2[.]([0-9]+)', needs))}"


def cupti_headers() -> Path:
    (header,) = (file for file in files("nvidia-cuda-cupti") or [] if file.name == "cupti.h")
    return Path(header.locate()).parent


class CoreHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install imports the sources, which then have no core beside them.
        if version == "editable":
            raise RuntimeError("kgate cannot be installed as editable: leave out -e")
        missing = [tool for tool in ("make", "cc", "c++", "objdump") if not shutil.which(tool)]
        if missing:
            raise RuntimeError(
                f"kgate's core is written in C, and building it needs {' and '.join(missing)}. "
                "On Debian or Ubuntu: apt-get install build-essential"
            )
        settings = [f"-j{os.cpu_count()}", f"CUPTI_INCLUDES={cupti_headers()}"]
        subprocess.run(["make", *settings, "wheel-core"], cwd=self.root, check=True)
        core = Path(self.root, "build", "wheel", "core")
        build_data["force_include"][str(core)] = "kgate/core"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-manylinux_{glibc_floor(core)}_{platform.machine()}"
