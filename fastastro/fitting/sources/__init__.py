"""Faint sources: detection in images of counts, significance, and limits on the flux."""
