"""`keysift train`: makes a model for the grammar attack."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import InputError
from . import terminal, values
from .parser import Parser

DESCRIPTION = """Learns a model for -a 4 from files of passwords, one a line, or from potfiles. - is standard input.
The model gives the passwords away, so only you can read it."""


def parser() -> Parser:
    result = Parser("keysift train", "keysift train -o MODEL FILE... [options]", DESCRIPTION)
    add = result.section("training")
    add("-o --outfile", None, "write the model here", "MODEL")
    add("--blend", None, "mix the default model in, which suits a short list")
    kinds = ("passwords", "potfile")
    add("--input", None, "passwords or potfile; by default, each file's first lines tell", "KIND", choices=kinds)
    add("-p --separator", None, "between a potfile's hash and password; default :", "CHAR", type=values.separator)
    add("--encoding-from", None, "the files' encoding", "NAME", type=values.encoding)
    add("--quiet", None, "print only warnings")
    return result


def main(words: Sequence[str]) -> int:
    options = parser().read(words)
    if not options.outfile or not options.words:
        raise InputError("train needs -o MODEL, and one or more files of passwords or potfiles")
    if options.outfile == "-":
        raise InputError("-o -: a model must go to a file, which only you can read")
    from ..inputs.candidates.examples import ExampleReader
    from ..public.train_call import train_on_files

    reader = ExampleReader(terminal.say, options.input, options.separator or ":", options.encoding_from)
    count, distinct, _ = train_on_files(options.words, options.outfile, reader, blend=bool(options.blend))
    if not options.quiet:
        terminal.say(f"Wrote {options.outfile}, for -a 4. Passwords learned from: {count:,} ({distinct:,} distinct).")
    return 0
