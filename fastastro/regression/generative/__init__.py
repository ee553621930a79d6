"""The generative model of a line, after Hogg, Bovy & Lang (2010) and Kelly (2007)."""

from fastastro.regression.generative.fit import GenerativeLine, fit_generative_line

__all__ = ["GenerativeLine", "fit_generative_line"]
