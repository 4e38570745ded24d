"""From columns to arrays: roles, statistics, sampling and encoding."""
