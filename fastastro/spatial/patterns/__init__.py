"""Point patterns in a window: summary functions with edge corrections, and tests of randomness."""
