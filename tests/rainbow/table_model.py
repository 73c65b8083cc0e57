"""docs/tables.md in plain Python, with nothing of keysift's: what version 1 of the file means."""

import hashlib
import json
import math
import struct
import zlib
from pathlib import Path

from passlib.hash import nthash

HASHES = {
    "md5": lambda password: hashlib.md5(password).digest(),
    "sha1": lambda password: hashlib.sha1(password).digest(),
    "ntlm": lambda password: bytes.fromhex(nthash.hash(password.decode())),
}


class Model:
    def __init__(self, path):
        self.data = data = Path(path).read_bytes()
        magic, version, size = struct.unpack_from("<16sII", data)
        assert (magic, version) == (b"keysift table\r\n\0", 1)
        assert hashlib.sha256(data[: 24 + size]).digest() == data[24 + size : 56 + size]
        self.header, self.directory_at = json.loads(data[24 : 24 + size]), 56 + size
        self.charsets = [[bytes.fromhex(symbol) for symbol in charset] for charset in self.header["charsets"]]
        assert all(charset == sorted(charset) for charset in self.charsets)
        self.size, self.hash = math.prod(map(len, self.charsets)), HASHES[self.header["format"]]
        self.parts = [1]
        for charset in self.charsets:
            if self.parts[-1] * len(charset) > 2**28:
                self.parts.append(1)
            self.parts[-1] *= len(charset)

    def password(self, point):
        password = b""
        for charset in reversed(self.charsets):
            point, digit = divmod(point, len(charset))
            password = charset[digit] + password
        return password

    def chain(self, table, number):
        """Its passwords, and its end."""
        length, passwords = self.header["chain_length"], []
        point = (table * self.header["starts"] + number) % self.size
        for column in range(table * length, (table + 1) * length):
            passwords.append(self.password(point))
            words, point = struct.unpack("<4I", self.hash(passwords[-1])[:16]), 0
            for size, index in zip(self.parts, (0, 3, 2), strict=False):
                point = point * size + (words[index] + column * 0x9E3779B9) % 2**32 * size // 2**32
        return passwords, point

    def stored(self):
        """For each table, its (end, chain's number) as they stand in the file."""
        header, data = self.header, self.data
        shift, blocks = header["shift"], -(-self.size // 2 ** header["shift"])
        low, width = (shift + 7) // 8, (shift + 7) // 8 + (header["starts"].bit_length() + 7) // 8
        records_at, tables = self.directory_at + 16 * blocks * header["tables"], [[] for _ in header["chains"]]
        assert data[records_at + width * sum(header["chains"]) :] == bytes(8)
        for block in range(blocks * header["tables"]):
            first, count, checksum = struct.unpack_from("<QII", data, self.directory_at + 16 * block)
            records = data[records_at + first * width :][: count * width]
            assert zlib.crc32(struct.pack("<QQI", block, first, count) + records) == checksum
            for record in (records[at : at + width] for at in range(0, len(records), width)):
                end = block % blocks * 2**shift + int.from_bytes(record[:low], "little")
                tables[block // blocks].append((end, int.from_bytes(record[low:], "little")))
        assert list(map(len, tables)) == header["chains"]
        return tables

    def computed(self):
        """What `stored` should give."""
        tables = []
        for table in range(self.header["tables"]):
            chains = sorted((self.chain(table, number)[1], number) for number in range(self.header["starts"]))
            tables.append(sorted(dict(reversed(chains)).items()) if self.header["chain_length"] > 1 else chains)
        return tables

    def held(self):
        """Every password in the file."""
        chains = ((table, number) for table, stored in enumerate(self.stored()) for _, number in stored)
        return {password for chain in chains for password in self.chain(*chain)[0]}

    def write_hashes(self, name, passwords):
        Path(name).write_text("".join(self.hash(password).hex() + "\n" for password in passwords))
        return name
