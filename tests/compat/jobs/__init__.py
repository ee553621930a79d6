"""The drop-ins at work, by name, gathered from the ``JOBS`` of each module here."""

from importlib import import_module
from pkgutil import iter_modules

JOBS = {
    each.name: each
    for module in iter_modules(__path__)
    for each in import_module(f"{__name__}.{module.name}").JOBS
}
