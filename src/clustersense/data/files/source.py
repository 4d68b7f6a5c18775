"""The bytes of a file, unpacked and within the size limits."""

import gzip
import io
import sys
import zlib
from pathlib import Path

from clustersense import limits
from clustersense.errors import InputError

_GZIP_MAGIC = b"\x1f\x8b"


def read_bytes(path: str) -> bytes:
    """The content of a file or of standard input ("-"), with gzip undone."""
    try:
        raw = _standard_input() if path == "-" else Path(path).expanduser().read_bytes()
    except FileNotFoundError:
        raise InputError("There is no such file.") from None
    except IsADirectoryError:
        raise InputError("This is a folder. Name a file in it.") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"It cannot be read: {getattr(error, 'strerror', error)}.") from error
    return _gunzip(raw) if raw.startswith(_GZIP_MAGIC) else raw


def check_unpacked_size(size: int) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES:,} bytes. "
            "Save fewer rows or columns."
        )


def check_width(columns: int) -> None:
    if columns > limits.MAX_TABLE_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit is {limits.MAX_TABLE_COLUMNS:,}. "
            "Each row should be one item, and each column one feature."
        )


def _standard_input() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise OSError(0, "nothing is piped in")
    return sys.stdin.buffer.read()


def _gunzip(packed: bytes) -> bytes:
    try:
        # gzip does not record its true size, so measure it first without keeping the bytes.
        with gzip.open(io.BytesIO(packed)) as stream:
            while stream.read(2**20):
                check_unpacked_size(stream.tell())
        return gzip.decompress(packed)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"The gzip file is damaged or cut short ({error}).") from error
