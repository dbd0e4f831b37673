from collections.abc import Callable

class Result:
    text: str
    score: float
    alignment: list[tuple[int, int]]
    capped: bool
    warnings: list[str]

class Translator:
    def __init__(
        self,
        model: str,
        threads: int,
        int8: bool,
        device: str,
        precision: str,
        ensemble: list[str],
        decoding: dict[str, str],
        /,
    ) -> None: ...
    def search(
        self,
        lines: list[str],
        n_best: int,
        alignment: bool,
        glossary: list[tuple[str, str]],
        glossary_file: str,
        prefixes: list[str],
        markup: bool,
        /,
    ) -> list[list[Result]]: ...
    def source_language(self) -> str: ...
    def target_language(self) -> str: ...

class Training:
    def run(
        self,
        config: str | None,
        keys: list[tuple[str, str]],
        out: str,
        device: str,
        threads: int,
        listener: Callable[[str, int], None],
        /,
    ) -> None: ...
    def close(self) -> None: ...
    @staticmethod
    def stop() -> None: ...
