"""The bootstrap's other ways to draw a resample, each with the interval that suits it."""

from fastastro.resampling.schemes.choice import Scheme

__all__ = ["Scheme"]
