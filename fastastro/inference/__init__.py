"""Tests of fit, and estimates from one sample or from counts."""
