"""Adds the licences of the libraries that an unpacked wheel holds: add_licences.py FOLDER

They come from the conda packages of the environment that runs this.
"""

import json
import re
import shutil
import sys
from pathlib import Path

COMPILED_IN = {"cli11", "cpp-httplib", "fmt", "nanobind", "nlohmann_json", "spdlog"}


def library_name(file: str) -> str:
    """Without the hash that auditwheel adds, and the version."""
    return re.sub(r"(-[0-9a-f]{8})?\.so.*", "", Path(file).name)


def main(wheel: Path) -> None:
    held = {library_name(file.name) for file in (wheel / "tolk.libs").iterdir()}
    folder = next(wheel.glob("*.dist-info")) / "licenses"
    notices = [
        "Libraries in this wheel, as conda-forge built them. Its recipes name their sources."
    ]
    for record in sorted(Path(sys.prefix, "conda-meta").glob("*.json")):
        package = json.loads(record.read_text(encoding="utf-8"))
        libraries = {library_name(f) for f in package["files"] if re.match(r"lib/[^/]*\.so", f)}
        if package["name"] in COMPILED_IN or libraries & held:
            notices.append(f"{package['name']} {package['version']}: {package['license']}")
            if (texts := Path(package["extracted_package_dir"], "info/licenses")).is_dir():
                shutil.copytree(texts, folder / package["name"])
    (folder / "NOTICE").write_text("\n".join(notices) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
