"""How far each workload's answer is from an exact one, gathered from each module's ``ERRORS``."""

from importlib import import_module
from pkgutil import iter_modules

from benchmarks.workload import Error

ERRORS: dict[str, Error] = {
    name: error
    for module in iter_modules(__path__)
    for name, error in import_module(f"{__name__}.{module.name}").ERRORS.items()
}
