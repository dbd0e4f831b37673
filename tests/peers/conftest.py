"""What the tests against Python peers share."""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("TOLK_BUILD", Path(__file__).parents[2] / "build"))


@pytest.fixture(scope="session")
def run():
    """Runs one of the built programs and returns its standard output."""

    def run_program(program, *arguments, stdin=b""):
        command = [BUILD / program, *map(str, arguments)]
        result = subprocess.run(command, input=stdin, capture_output=True, check=False)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout.decode()

    return run_program


@pytest.fixture(scope="session")
def mirror():
    """The folder of public data. Without it a test is skipped, or fails in CI."""
    folder = os.environ.get("TOLK_DATA_MIRROR")
    if folder and Path(folder).is_dir():
        return Path(folder)
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop("set TOLK_DATA_MIRROR to the folder of public data")
