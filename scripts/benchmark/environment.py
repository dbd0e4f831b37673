"""A peer's own environment, and the modules of inside/ that run in it."""

from dataclasses import dataclass
from pathlib import Path

from .process import ROOT, Command, output_of

_HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Environment:
    name: str
    # Installed without its pins, which ask for an old PyTorch or for much that training never uses.
    requirement: str

    @property
    def prefix(self) -> Path:
        return ROOT / ".deps" / self.name

    def install(self) -> None:
        """Does nothing if the environment is up to date."""
        script = 'set -euo pipefail; source "$0"; ensure_environment "$1" "$2"'
        file = _HERE / "environments" / f"{self.name}.yml"
        output_of(Command(["bash", "-c", script, ROOT / "scripts" / "common.sh", self.name, file]))
        pip = [self.prefix / "bin" / "python", "-I", "-m", "pip", "install", "--quiet"]
        output_of(Command([*pip, "--root-user-action=ignore", "--no-deps", self.requirement]))

    def command(self, module: str, *arguments: object, threads: int) -> Command:
        variables = {
            "PYTHONPATH": str(_HERE.parent),
            "OMP_NUM_THREADS": str(threads),
            "MKL_NUM_THREADS": str(threads),
            # glibc hands large tensors back to the kernel, and every step faults them in again.
            "LD_PRELOAD": str(self.prefix / "lib" / "libtcmalloc_minimal.so"),
        }
        python = self.prefix / "bin" / "python"
        return Command(
            [python, "-s", "-P", "-m", f"benchmark.inside.{module}", *arguments], variables
        )
