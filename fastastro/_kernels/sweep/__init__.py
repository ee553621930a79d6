"""DBSCAN at many radii at once, in the same three walks as at one.

A *level* is the number of a radius, counted upwards; the level after the last stands for never.
"""
