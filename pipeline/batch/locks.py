"""Keeps processes that share an OUT from writing the same files at once."""

import fcntl
import os
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clinseq.pipeline.errors import InputError

# The system's locks belong to a process, not to a thread. Nor may two threads share one CRFsuite tagger.
_ONE_THREAD = threading.Lock()


@contextmanager
def locked(out: Path, name: str) -> Iterator[None]:
    """Each name locks its own byte of one empty file. The lock ends with the process, however that ends."""
    path = out / ".lock"
    with _ONE_THREAD:
        try:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror})") from None
        try:
            _lock_byte(path, descriptor, zlib.crc32(os.fsencode(name.casefold())))
            yield
        finally:
            os.close(descriptor)


def _lock_byte(path: Path, descriptor: int, offset: int) -> None:
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX, 1, offset)
    except OSError as error:
        raise InputError(f"{path}: cannot be locked ({error.strerror}); put OUT where files can be") from None
