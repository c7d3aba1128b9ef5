"""Hatchling's build hook: the wheel holds the program, and no Python."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def build_program(root: Path) -> Path:
    if sys.platform != "linux":
        sys.exit("cudaup builds from source through pip only on Linux; install a release's wheel")
    subprocess.run(["bash", root / "scripts/build"], check=True)
    return root / "build/cudaup"


class ProgramHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # scripts/package sets these, for the programs that it has built.
        program = Path(os.environ.get("CUDAUP_WHEEL_PROGRAM") or build_program(Path(self.root)))
        platform = os.environ.get("CUDAUP_WHEEL_PLATFORM") or sysconfig.get_platform().replace("-", "_")
        build_data["shared_scripts"] = {str(program): "cudaup" + program.suffix}
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False
        if notices := os.environ.get("CUDAUP_WHEEL_NOTICES"):
            build_data["extra_metadata"] = {notices: Path(notices).name}
