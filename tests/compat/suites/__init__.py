"""The peers' test suites by name, gathered from the ``SUITES`` of each module here."""

from importlib import import_module
from pkgutil import iter_modules

SUITES = {
    each.name: each
    for module in iter_modules(__path__)
    for each in import_module(f"{__name__}.{module.name}").SUITES
}
