#!/usr/bin/env python3
"""Turns Penn Treebank trees into pairs for configs/parsing.yaml.

OUT.words gets the sentences, and OUT.trees lines such as "(S (NP XX XX )NP (VP XX )VP . )S": a
word is XX and punctuation is a dot. Traces, function tags and parts of speech are left out.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

PUNCTUATION = {",", ":", "``", "''", "."}


@dataclass
class Node:
    label: str = ""
    word: str = ""
    children: list["Node"] = field(default_factory=list)


def read_trees(path: Path) -> Iterator[Node]:
    stack: list[Node] = []
    number = 0
    previous = ""
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        for item in re.findall(r"[()]|[^\s()]+", line):
            if item == "(":
                stack.append(Node())
            elif not stack:
                raise ValueError(f"{path}:{number}: {item} is outside any tree")
            elif item == ")":
                node = stack.pop()
                if stack:
                    stack[-1].children.append(node)
                else:
                    yield node
            elif previous == "(":
                stack[-1].label = item
            elif stack[-1].word or stack[-1].children:
                raise ValueError(f"{path}:{number}: {item} has no part of speech")
            else:
                stack[-1].word = item
            previous = item
    if stack:
        raise ValueError(f"{path}:{number}: a tree is not closed")


def flatten(node: Node) -> tuple[list[str], list[str]]:
    """The words under a node, and its symbols."""
    if node.word:
        leaf = "." if node.label in PUNCTUATION else "XX"
        return ([], []) if node.label == "-NONE-" else ([node.word], [leaf])
    if node.label in ("", "TOP", "ROOT") and len(node.children) == 1:
        return flatten(node.children[0])
    words: list[str] = []
    symbols: list[str] = []
    for child in node.children:
        more_words, more_symbols = flatten(child)
        words += more_words
        symbols += more_symbols
    label = re.split(r"[-=|]", node.label)[0] or "TOP"
    return words, [f"({label}", *symbols, f"){label}"] if words else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", metavar="OUT", help="the start of the two files' names")
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path, help="bracketed trees")
    arguments = parser.parse_args()
    try:
        pairs = [flatten(tree) for path in arguments.files for tree in read_trees(path)]
        pairs = [pair for pair in pairs if len(pair[1]) > 1]
        for side, suffix in enumerate((".words", ".trees")):
            text = "".join(" ".join(pair[side]) + "\n" for pair in pairs)
            Path(arguments.out + suffix).write_text(text, encoding="utf-8")
    except (OSError, ValueError) as error:
        parser.exit(2, f"error: {error}\n")
    print(f"Wrote {len(pairs)} pairs", file=sys.stderr)


if __name__ == "__main__":
    main()
