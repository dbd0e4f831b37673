"""scripts/check-layers finds what it is meant to."""

import shutil
import subprocess

import pytest
from conftest import ROOT


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("text/lines.h", '#include "corpus/batches.h"'),
        ("train/plan/plan.h", '#include "heads/study.h"'),
        ("corpus/readers/rows.h", "#include <ATen/ATen.h>"),
        ("sweeps/report.cpp", 'const auto file = run / "metrics.jsonl";'),
        ("unlisted/new.h", "#pragma once"),
    ],
)
def test_a_breach_of_the_layers_is_named(tmp_path, file, line):
    source = shutil.copytree(ROOT / "src", tmp_path / "src")
    command = [ROOT / "scripts/check-layers", source]
    subprocess.run(command, check=True)
    (source / file).parent.mkdir(exist_ok=True)
    (source / file).write_text(line + "\n")
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert file.split("/")[0] in result.stderr
