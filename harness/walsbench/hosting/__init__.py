"""Hosting a shared task: making it, its package for participants, and bundles for platforms."""
