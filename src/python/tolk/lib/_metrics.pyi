version: str

def measure(
    name: str,
    hypotheses: list[str],
    references: list[list[str]],
    language: str,
    tokenizer: str,
    lowercase: bool,
    word_order: int,
    /,
) -> tuple[float, str, float | None]: ...
def leftover_preprocessing(hypotheses: list[str], /) -> str | None: ...
def lacks_word_spaces(language: str, references: list[list[str]], /) -> bool: ...
