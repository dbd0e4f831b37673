"""What this CPU is, and what it can multiply in."""

import platform
from pathlib import Path

_BF16_FLAGS = {"avx512_bf16", "amx_bf16", "bf16"}  # the last is Arm's


def _field(*names: str) -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        name, _, value = line.partition(":")
        if name.strip() in names:
            return value.strip()
    return ""


def name() -> str:
    return _field("model name") or platform.machine()


def precisions() -> list[str]:
    """Those with instructions of their own; emulated bf16 is always slower than fp32."""
    has_bf16 = _BF16_FLAGS & set(_field("flags", "Features").split())
    return ["fp32", "bf16"] if has_bf16 else ["fp32"]
