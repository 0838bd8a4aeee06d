"""Groups records by key on disk, so that a table of any size and row order is read in constant memory."""

import sqlite3
import weakref
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

import msgspec

from clinseq.pipeline.errors import InputError

Record = TypeVar("Record")


class Spool(Generic[Record]):
    def __init__(self, record: type[Record]) -> None:
        # With no name, SQLite makes a private file and unlinks it at once: not even kill -9 leaves notes behind.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._decode = msgspec.json.Decoder(record).decode
        # The system caches the file anyway, so SQLite keeps only 256 KiB of it.
        self._execute("PRAGMA cache_size = -256")
        self._execute("CREATE TABLE records (key TEXT, record BLOB)")
        self._execute("CREATE INDEX by_key ON records (key)")

    def _execute(self, statement: str, *values: object) -> Iterator[Any]:
        try:
            return self._database.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise InputError(f"the temporary folder cannot hold the input ({error}); name another in TMPDIR") from None

    def add(self, key: str, record: Record) -> None:
        self._execute("INSERT INTO records VALUES (?, ?)", key, msgspec.json.encode(record))

    def groups(self) -> list[str]:
        return [key for (key,) in self._execute("SELECT DISTINCT key FROM records ORDER BY key")]

    def size(self, key: str) -> int:
        (size,) = next(self._execute("SELECT total(length(record)) FROM records WHERE key = ?", key))
        return int(size)

    def records(self, key: str) -> Iterator[Record]:
        rows = self._execute("SELECT record FROM records WHERE key = ? ORDER BY rowid", key)
        return (self._decode(record) for (record,) in rows)
