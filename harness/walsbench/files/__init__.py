"""Bytes into rows, the shared task's format, the policy for writing, and the cache."""
