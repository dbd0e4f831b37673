"""What `cmake --install` gives, used from outside the checkout."""

import os
import re
import subprocess

import pytest
from conftest import BUILD, SAMPLE, blocks, sample_lines, shell, translate

PROJECT = """
cmake_minimum_required(VERSION 3.24)
project(example CXX)
find_package(tolk 0.1 REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example tolk::tolk)
"""
REQUESTS = r"""
#include <tolk/translator.h>
#include <iostream>

int main(int, char** arguments) {
  const tolk::Translator translator(arguments[1]);
  tolk::Translator::Request request;
  const auto ask = [&] {
    try {
      std::cout << translator.search({"The dog sleeps."}, request)[0][0].text << '\n';
    } catch (const std::exception& error) {
      std::cout << error.what() << '\n';
    }
  };
  request.prefixes = {"Der", "Die"};
  request.glossary = {{"dog", "Lehrer"}};
  ask();
  request.prefixes.pop_back();
  request.glossary_file = "terms.tsv";
  ask();
  request.glossary.clear();
  ask();
}
"""


def cached(name):
    return re.search(rf"^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[1]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """It is moved, as a package would be."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(
        [cached("CMAKE_COMMAND"), "--install", BUILD, "--prefix", folder / "first"], check=True
    )
    return (folder / "first").rename(folder / "prefix")


def build_example(source, prefix, folder):
    """Returns the headers that it includes."""
    (folder / "CMakeLists.txt").write_text(PROJECT)
    (folder / "example.cpp").write_text(source)
    cmake = cached("CMAKE_COMMAND")
    shell(
        f"{cmake} -B out -G Ninja -DCMAKE_PREFIX_PATH={prefix}"
        f" -DCMAKE_CXX_COMPILER={cached('CMAKE_CXX_COMPILER')} && ninja -C out",
        folder,
        os.path.dirname(cmake),
    )
    return shell("ninja -C out -t deps", folder, os.path.dirname(cmake))


def test_the_manuals_program_builds_without_libtorchs_headers(prefix, trained, tmp_path):
    headers = build_example(blocks("docs/library.md", "cpp")[0], prefix, tmp_path)
    assert "tolk/translator.h" in headers and not re.search("/(ATen|c10|torch)/", headers)
    output = shell(f"out/example {trained} < {SAMPLE}/test.en", tmp_path, prefix / "bin")
    assert output.splitlines() == translate(trained, sample_lines("test.en"))


def test_the_librarys_advice_on_a_request_works(prefix, trained, tmp_path):
    (tmp_path / "terms.tsv").write_text("dog\tLehrer")
    build_example(REQUESTS, prefix, tmp_path)
    output = shell(f"out/example {trained}", tmp_path, prefix / "bin").splitlines()
    assert "give one for each" in output[0] and "and not both" in output[1]
    flags = ["--glossary", tmp_path / "terms.tsv", "--prefix", "Der"]
    assert output[2:] == translate(trained, ["The dog sleeps."], *flags)


def test_the_installed_program_has_its_own_presets(prefix, tmp_path):
    shell(
        "tolk train sample training.max_steps=2 training.valid_sentences=1 --out sample",
        tmp_path,
        prefix / "bin",
    )
    assert str(prefix / "share/tolk") in (tmp_path / "sample/config.yaml").read_text()
