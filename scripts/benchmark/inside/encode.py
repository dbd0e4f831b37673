"""encode MODEL [INPUT.gz OUTPUT ...]: tokenises files, and prints the pieces as JSON."""

import gzip
import json
import sys
from importlib import import_module


def main(model: str, *files: str) -> None:
    tokenizer = import_module("sentencepiece").SentencePieceProcessor(model_file=model)
    for source, destination in zip(files[::2], files[1::2], strict=True):
        with (
            gzip.open(source, "rt", encoding="utf-8") as lines,
            open(destination, "w", encoding="utf-8") as output,
        ):
            for line in lines:
                print(*tokenizer.encode(line.strip(), out_type=str), file=output)
    ids = range(tokenizer.get_piece_size())
    ordinary = [i for i in ids if not (tokenizer.is_control(i) or tokenizer.is_unknown(i))]
    print(json.dumps(tokenizer.id_to_piece(ordinary)))


if __name__ == "__main__":
    main(*sys.argv[1:])
