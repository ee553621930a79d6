"""Methods for many variables at once, with measurement errors and gaps."""
