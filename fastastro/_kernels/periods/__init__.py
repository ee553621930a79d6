"""The period search of a catalog. Each kernel takes a batch of stars, to spare Python's lock."""
