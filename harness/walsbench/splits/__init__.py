"""Holding languages and cells out: schemes, the recipe of 2020, dev and folds."""
