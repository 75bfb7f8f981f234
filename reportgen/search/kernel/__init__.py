"""The compiled branch and bound. Importing any module of this package imports numba."""
