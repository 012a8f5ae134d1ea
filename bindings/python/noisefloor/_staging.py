"""Files that get their name only once they are whole and on the disk."""

import contextlib
import io
import os
import stat
from collections.abc import Iterator

from . import _native
from ._errors import InvalidInputError

Path = str | os.PathLike[str]


def spare_secrets(output: object, passphrase: str | None) -> None:
    """Refuses a path that holds a secret key or an opening."""
    if not isinstance(output, str | os.PathLike) or not os.path.isfile(output):
        return
    name = os.fsdecode(output)
    secret = _native.holds_a_secret(name, passphrase)
    if secret is None:
        advice = "may be an identity under a passphrase; if it is not, remove it first"
        raise InvalidInputError(f"{name} {advice}")
    if secret:
        raise InvalidInputError(f"{name} is an identity or an opening, which is never overwritten")


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, os.strerror(error.errno), os.fspath(path)) from None


@contextlib.contextmanager
def _staged(path: Path, old: int | None) -> Iterator[io.FileIO]:
    with _naming(path):
        # The program may change its working folder meanwhile.
        staged = _native.Staged(os.path.realpath(os.fsdecode(path)), old)
    with contextlib.closing(staged):
        with io.FileIO(staged.descriptor, "w", closefd=False) as file:
            yield file
            # Syncing is slow, and Ctrl-C during it must still leave the old file.
            os.fsync(file)
        with _naming(path):
            staged.commit()


@contextlib.contextmanager
def creating_secret(path: Path) -> Iterator[io.FileIO]:
    """A new file that only its owner can read. It never replaces another, and needs no links."""
    with io.FileIO(os.fspath(path), "x", opener=lambda p, f: os.open(p, f, 0o600)) as file:
        try:
            yield file
            os.fsync(file)
        except BaseException:
            os.unlink(path)
            raise
    _native.sync_folder_of(os.fsdecode(path))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[io.FileIO]:
    """A file that takes the place, the owner and the rights of any old one."""
    with contextlib.ExitStack() as stack:
        try:
            # Opening it refuses a folder or write protection, which renaming would get around.
            old = io.FileIO(path, "w", opener=lambda p, _: os.open(p, os.O_WRONLY))
        except FileNotFoundError:
            if not os.path.basename(path):
                raise
            file = stack.enter_context(_staged(path, None))
        else:
            if not stat.S_ISREG(os.fstat(old.fileno()).st_mode):
                file = stack.enter_context(old)
            elif _native.is_descriptor(os.fsdecode(path)):
                file = stack.enter_context(old)
                file.seek(0, os.SEEK_END)
            else:
                with old:
                    file = stack.enter_context(_staged(path, old.fileno()))
        yield file
