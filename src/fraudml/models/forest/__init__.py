"""A random forest on binned columns, compiled with numba."""
