"""Tells scikit-build-core that the wheel needs the release of PyTorch that it is built against."""

from importlib.metadata import version


def dynamic_metadata(field: str, settings: dict[str, object] | None = None) -> list[str]:
    major, minor = version("torch").split(".")[:2]
    return [f"torch=={major}.{minor}.*"]
