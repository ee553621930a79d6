"""Point patterns, pair by pair."""

from benchmarks.exact.spatial import K

ERRORS = {"P4b": K, "P4c": K}
