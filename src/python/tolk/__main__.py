"""The `tolk` command: starts the native program, where it can find PyTorch's LibTorch."""

import os
import shutil
import signal
import sys
from pathlib import Path

from ._runtime import torch_folder, use_pythons_certificates


def main() -> None:
    program = Path(__file__).parent / "bin" / "tolk"
    if not program.exists():  # conda's package has it with the other programs
        program = Path(shutil.which("tolk", path=Path(sys.prefix) / "bin") or program)
    elif torch := torch_folder():
        folders = [str(torch / "lib"), os.environ.get("LD_LIBRARY_PATH")]
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    use_pythons_certificates()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(program, ["tolk", *sys.argv[1:]])


if __name__ == "__main__":
    main()
