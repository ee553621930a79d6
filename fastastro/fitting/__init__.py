"""Likelihood fits, the ensemble sampler, and the detection of sources."""
