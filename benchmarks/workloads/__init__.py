"""The workloads by name, gathered from the ``WORKLOADS`` of each module here."""

from importlib import import_module
from pkgutil import iter_modules

from benchmarks.workload import Workload

WORKLOADS: dict[str, Workload] = {
    workload.name: workload
    for module in iter_modules(__path__)
    for workload in import_module(f"{__name__}.{module.name}").WORKLOADS
}
