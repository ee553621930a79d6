"""Ripley's K: the geometry of a window, and the weighted sum over close pairs."""
