"""Reading and writing whole files."""

import json
import os
import secrets
import shutil
from pathlib import Path

from cotakt_models.errors import Fault, InputError

MAX_BYTES = 512 * 2**20


def refusal(cause: str, where: str = "") -> InputError:
    """The error for a file with one fault that stops the reading."""
    return InputError([Fault(where, cause)])


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise refusal(f"{path} is over the limit of {MAX_BYTES // 2**20} MB; split the problem")
        return path.read_bytes()
    except OSError as error:
        raise refusal(f"cannot read {path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    """A Unicode file's text. A legacy code page does not say which it is, so it is refused."""
    data = read_bytes(path)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = 'is not UTF-8 text; save the file as UTF-8 (in a spreadsheet, as "CSV UTF-8")'
        raise refusal(cause, f"{path.name}, line {line}") from None


def write_bytes(path: Path, data: bytes) -> None:
    """Write all of a file or leave it as it was."""
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            try:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
                file.close()
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise refusal(f"cannot write {path}: {error.strerror}") from None
