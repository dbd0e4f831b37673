"""Runs a program, and reports what it used."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOLK = ROOT / "build" / "tolk"


class BenchmarkError(Exception):
    """A failure to show without a traceback."""


@dataclass(frozen=True)
class Command:
    arguments: Sequence[object]
    variables: Mapping[str, str] = field(default_factory=dict)

    def start(self, stdout: int, stderr: int | None = None) -> subprocess.Popen[str]:
        arguments = [str(argument) for argument in self.arguments]
        variables = {**os.environ, **self.variables}
        return subprocess.Popen(arguments, env=variables, stdout=stdout, stderr=stderr, text=True)


@dataclass(frozen=True)
class Usage:
    peak_bytes: int
    foreign_load: float  # The share of the cores that other processes took meanwhile.


def pin_to_cores(count: int) -> None:
    """Confines this process, and so every tool, to the same cores."""
    cores = sorted(os.sched_getaffinity(0))
    if count > len(cores):
        raise BenchmarkError(f"--threads is {count}, but only {len(cores)} cores are available")
    os.sched_setaffinity(0, cores[:count])


def output_of(command: Command) -> str:
    with command.start(subprocess.PIPE) as process:
        output, _ = process.communicate()
    if process.returncode != 0:
        raise BenchmarkError(f"failed: {' '.join(map(str, command.arguments))}")
    return output.strip()


def run(command: Command, log: Path) -> Usage:
    """The peak is that of the largest process, so a tool must train without workers."""
    start, busy_at_start = time.monotonic(), _busy_seconds()
    with log.open("w") as file, command.start(file.fileno(), subprocess.STDOUT) as process:
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            process.kill()
            raise
    if status != 0:
        tail = "\n".join(log.read_text(errors="replace").splitlines()[-20:])
        code = os.waitstatus_to_exitcode(status)
        raise BenchmarkError(f"{command.arguments[0]} exited with {code}:\n{tail}")
    foreign = _busy_seconds() - busy_at_start - usage.ru_utime - usage.ru_stime
    available = (time.monotonic() - start) * len(os.sched_getaffinity(0))
    return Usage(peak_bytes=usage.ru_maxrss * 1024, foreign_load=max(0.0, foreign / available))


def _busy_seconds() -> float:
    names = {f"cpu{core}" for core in os.sched_getaffinity(0)}
    ticks = 0
    for line in Path("/proc/stat").read_text().splitlines():
        name, *columns = line.split()
        if name in names:
            user, nice, system, _idle, _iowait, _irq, _softirq, steal = map(int, columns[:8])
            ticks += user + nice + system + steal
    return ticks / os.sysconf("SC_CLK_TCK")
