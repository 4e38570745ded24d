"""What every layer uses: errors, limits, options, rows, threads and the SQL executor."""
