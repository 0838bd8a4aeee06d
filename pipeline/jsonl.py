"""The one reader and the one writer of JSONL."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import msgspec

from clinseq.pipeline.errors import InputError

Record = TypeVar("Record")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_text(path: Path, encoding: str = "utf-8-sig") -> str:
    """The file's text with its line ends untouched."""
    try:
        return read_bytes(path).decode(encoding)
    except UnicodeError as error:
        raise InputError(f"{path}: not {encoding.removesuffix('-sig')} text ({getattr(error, 'reason', '')})") from None


def read_jsonl(path: Path, record: type[Record]) -> list[Record]:
    decode = msgspec.json.Decoder(record).decode
    records = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                records.append(decode(line))
            except msgspec.DecodeError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
    return records


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, never a part. Only the owner can read it."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from None
    finally:
        partial.unlink(missing_ok=True)


def write_jsonl(path: Path, records: Iterable[object]) -> None:
    write_atomically(path, msgspec.json.Encoder().encode_lines(records))
