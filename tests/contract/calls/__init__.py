"""Every public function with a small valid call, gathered from the ``CALLS`` of each module here.

Listing a call puts it through the contract. Its values are small whole numbers, so that every real
dtype holds them exactly.
"""

from importlib import import_module
from pkgutil import iter_modules

CALLS = [
    call
    for module in iter_modules(__path__)
    for call in import_module(f"{__name__}.{module.name}").CALLS
]
