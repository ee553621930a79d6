"""Ripley's K: the geometry of a polygonal window, and the weighted sum over close pairs."""
