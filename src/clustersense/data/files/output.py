"""Writing a file whole or not at all, and never over an input."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from clustersense.errors import InputError

AnyPath = str | os.PathLike[str]


def check_output(
    path: AnyPath, *, inputs: Iterable[AnyPath] = (), suffixes: Collection[str]
) -> None:
    """Refuse a path that could not be written, so that a command can fail before its work."""
    _checked_target(path, inputs)
    if Path(path).suffix.lower() not in {suffix.lower() for suffix in suffixes}:
        raise InputError(
            f"Cannot write {path}: the name must end in {', '.join(sorted(suffixes))}."
        )


def write_whole(path: AnyPath, content: bytes, *, inputs: Iterable[AnyPath] = ()) -> None:
    """Write beside the target and then swap, so that a failure leaves the old file as it was."""
    target = _checked_target(path, inputs)
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _checked_target(path: AnyPath, inputs: Iterable[AnyPath]) -> Path:
    try:
        target = Path(path).expanduser().resolve()  # write through a link, not over it
        problem = _problem(target, [Path(source).expanduser() for source in inputs])
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"Cannot write {path}: {getattr(error, 'strerror', error)}.") from error
    if problem:
        raise InputError(f"Cannot write {path}: {problem}.")
    return target


def _problem(target: Path, inputs: list[Path]) -> str | None:
    if target.is_dir():
        return "it is a folder. Name a file"
    if not target.parent.is_dir():
        return f"there is no folder {target.parent}"
    if target.exists():
        if any(source.exists() and target.samefile(source) for source in inputs):
            return "it is an input. Choose another name"
        if not target.is_file():
            return "it is not an ordinary file"
    if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
        return "permission denied"
    return None
