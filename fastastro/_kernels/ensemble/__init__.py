"""Ensembles of Metropolis-Hastings walkers, and the models that are compiled into them."""
