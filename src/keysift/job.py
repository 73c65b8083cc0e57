"""What the user asked for, as plain data. A checkpoint stores these fields by name, so add fields but rename none."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

When = Literal["auto", "always", "never"]


@dataclass(frozen=True)
class Job:
    """What to search. A restore can't change it."""

    target: str = ""
    operands: tuple[str, ...] = ()
    mode: str | None = None
    attack: int = 0
    charsets: tuple[str | None, ...] = (None, None, None, None)
    hex_charset: bool = False
    markov: bool = True  # likelier characters first
    increment: bool = False
    increment_min: int | None = None
    increment_max: int | None = None
    rules: tuple[str, ...] = ()  # files, stacked
    rule_left: str | None = None
    rule_right: str | None = None
    loopback: bool = False
    hex_wordlist: bool = False
    wordlist_autohex: bool = True
    encoding_from: str | None = None
    encoding_to: str | None = None
    keyfile: str | None = None
    username: bool = False
    hex_salt: bool = False
    separator: str = ":"
    skip: int = 0
    limit: int | None = None
    potfile: str | None = None  # by default, the one in the data folder
    use_potfile: bool = True
    recipe: str | None = None  # of the hashes' scheme; see docs/recipes.md
    table_name: str | None = None  # these four say where a database or a table has its accounts; see docs/exports.md
    account_column: str | None = None
    password_column: str | None = None
    salt_column: str | None = None
    increment_inverse: bool = False  # `increment` takes the masks' ends
    dynamic_x: bool = False
    nonce_error: int | None = None  # by how much a WPA handshake's nonce may be off
    check_folder: str | None = None  # of other programs' results
    check_seconds: int = 5  # 0 for never

    @property
    def stop(self) -> int | None:
        """Return the item at which `--limit` ends the search, if it is given."""
        return None if self.limit is None else self.skip + self.limit


@dataclass(frozen=True)
class Settings:
    """Where and how to search. They change no result, and a restore may change them."""

    backend: str | None = None
    ignored_backends: tuple[str, ...] = ()
    devices: tuple[int, ...] = ()
    device_kinds: tuple[str, ...] = ()
    device_memory: int | None = None
    threads: int | None = None
    launch_ms: float | None = None
    vector_width: int | None = None
    work_group: int | None = None
    cuda_arch: str | None = None
    specialise: When = "auto"
    tune: When = "auto"
    runtime: float | None = None
    watch_temperature: bool = True
    pause_temperature: int | None = None
    stop_temperature: int | None = None


@dataclass(frozen=True)
class Output:
    """What to write beside the potfile, and how results are spelled. A restore keeps it."""

    outfile: str | None = None
    fields: tuple[int, ...] = (1, 2)  # hashcat's numbers
    outfile_json: bool = False
    autohex: bool = True
    debug_mode: int | None = None
    debug_file: str | None = None
    remove: bool = False
    remove_seconds: int | None = None  # by default, only at the end
    hash_copy: bool = False  # results have the hash as it stood in the input
