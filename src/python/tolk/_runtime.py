"""What the compiled code needs of the Python that it runs in."""

import importlib.util
import os
from pathlib import Path


def torch_folder() -> Path | None:
    spec = importlib.util.find_spec("torch")
    return Path(spec.origin).parent if spec and spec.origin else None


def load_libtorch() -> None:
    """PyTorch knows how to load its own. conda's package has one without it."""
    if torch_folder():
        importlib.import_module("torch")


def use_pythons_certificates() -> None:
    """The wheel's libcurl knows only where they lay when it was built."""
    import ssl

    if file := ssl.get_default_verify_paths().cafile:
        os.environ.setdefault("SSL_CERT_FILE", file)
