"""Lines and other linear models."""
