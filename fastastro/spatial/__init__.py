"""Statistics of point patterns: pair counts, correlation functions and Ripley's K."""
