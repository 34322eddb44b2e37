"""Marks, and the averages, intervals and tests that are computed from them."""
