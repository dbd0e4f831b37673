"""What is shown only on a terminal."""

import contextlib
import os
import pty
import re
import subprocess

from conftest import BUILD


def on_terminal(*arguments):
    screen, terminal = pty.openpty()
    shown = b""
    command = [BUILD / "tolk", *map(str, arguments)]
    with subprocess.Popen(command, stderr=terminal, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(terminal)
        with contextlib.suppress(OSError):  # how a terminal's output ends
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0, shown
    return shown.decode()


def test_the_time_left_is_within_the_budget(tmp_path, small_config):
    flags = ["--out", tmp_path / "run", "--time", "8s", "training.max_steps=10000000"]
    left = re.findall(r"(\S+) left", on_terminal("train", small_config, *flags))
    assert left
    assert set(left) <= {f"{seconds}s" for seconds in range(9)}
