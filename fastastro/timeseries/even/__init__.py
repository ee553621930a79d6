"""Evenly sampled series. The work is all FFTs and array sums, so nothing here is compiled."""
