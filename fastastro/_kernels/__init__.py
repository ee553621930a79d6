"""All Numba code. A kernel takes and fills plain arrays, and checks nothing."""
