"""Filling the gaps of a database, and saying how far to trust the result."""
