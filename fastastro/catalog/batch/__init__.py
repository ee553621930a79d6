"""Per-object work over catalogs larger than memory.

A run sorts the rows by label, on disk if need be (`intake`, `spill`), cuts the labels into ranges
(`partitions`), and gives each range to the in-memory function (`job`, `workers`). The results
follow one another in order of label, into a file or a resumable `folder`.
"""
