"""Compiled kernels on disk, in a way that survives a cluster.

Numba's own cache stamps only a kernel's file (so a caller keeps its stale callee), needs a
writable folder, and shares an unlocked index between processes. Here each compiled kernel is one
file, put in place by an atomic rename. It opens with a checksum over all kernel sources and its
own content, so a stale, truncated or damaged file is simply a miss.
"""

import hashlib
import os
import pickle
import uuid
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.misc.appdirs import user_cache_dir

from fastastro import __version__

_KERNEL_FOLDER = Path(__file__).parent
# Read at import, so that it describes the code in memory even if the files are then upgraded.
_SOURCES = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(_KERNEL_FOLDER.rglob("*.py")))
).digest()
_CHECKSUM_SIZE = len(_SOURCES)


def cache_folders() -> list[Path]:
    """Where kernels are looked for, in order. They are saved in the first that can be written."""
    if chosen := os.environ.get("FASTASTRO_CACHE_DIR"):
        return [Path(chosen)]
    beside_sources = _KERNEL_FOLDER / "__pycache__" / "kernels"
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR) / "fastastro", beside_sources]
    return [beside_sources, Path(user_cache_dir("fastastro", appauthor=False))]


class KernelCache(caching.NullCache):
    """The cache of one kernel. ``folder`` is where it was last found or saved."""

    def __init__(self, function: Callable) -> None:
        module = function.__module__.removeprefix(f"{__package__}.")
        self.name = f"{module}.{function.__name__}"
        self.folder: Path | None = None

    @property
    def cache_path(self) -> str | None:
        return None if self.folder is None else str(self.folder)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        name = self._file_name(signature, context.codegen())
        for folder in cache_folders():
            with suppress(OSError):
                stored = (folder / name).read_bytes()
                checksum, payload = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
                if checksum == _checksum(payload):
                    self.folder = folder
                    return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        name = self._file_name(signature, compiled.codegen)
        payload = serialize.dumps(compiled._reduce())
        for folder in cache_folders():
            draft = folder / f"{uuid.uuid4().hex}.tmp"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(_checksum(payload) + payload)
                draft.replace(folder / name)
            except OSError:
                with suppress(OSError):
                    draft.unlink()
            else:
                self.folder = folder
                return

    def _file_name(self, signature: Any, codegen: Any) -> str:
        """One name for each build that can share a folder, such as a mixed cluster's home."""
        versions = (__version__, numba.__version__, llvmlite.__version__, np.__version__)
        options = (numba.config.BOUNDSCHECK, int(numba.config.OPT))
        abi = EXTENSION_SUFFIXES[0]  # which tells a free-threaded Python from the usual one
        build = (signature, codegen.magic_tuple(), abi, versions, options)
        return f"{self.name}-{hashlib.sha256(repr(build).encode()).hexdigest()[:16]}.bin"


def _checksum(payload: bytes) -> bytes:
    return hashlib.sha256(_SOURCES + payload).digest()
