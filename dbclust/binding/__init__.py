"""The SQL forms: table macros, and the Python functions behind them."""
