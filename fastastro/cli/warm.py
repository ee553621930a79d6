"""``fastastro warm``."""

import time
from importlib import import_module
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def warm() -> None:
    """Compile every kernel ahead, for clusters and images.

    Run it on the kind of CPU that will do the work. FASTASTRO_CACHE_DIR chooses the folder.
    """
    from fastastro._kernels.cache import cache_folders
    from fastastro._kernels.jit import KERNELS

    for path in sorted(set(_PACKAGE.rglob("warm.py")) - {Path(__file__)}):
        topic = ".".join(path.parent.relative_to(_PACKAGE).parts)
        start = time.perf_counter()
        import_module(f"fastastro.{topic}.warm").warm()
        print(f"{topic:<24} {time.perf_counter() - start:5.1f} s", flush=True)
    compiled = [kernel for kernel in KERNELS if kernel.signatures]
    folders = {kernel.stats.cache_path for kernel in compiled}
    if None in folders:
        tried = " or ".join(map(str, cache_folders()))
        raise OSError(
            f"cannot save the kernels in {tried}; set FASTASTRO_CACHE_DIR to a writable folder"
        )
    print(f"{len(compiled)} kernels are ready in {', '.join(sorted(folders))}")
