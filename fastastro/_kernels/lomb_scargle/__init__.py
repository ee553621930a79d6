"""The floating-mean periodogram: by transforms on a regular grid, and directly anywhere."""
