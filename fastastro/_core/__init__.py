"""What every topic shares: inputs, units, groups, threads, results and errors."""
