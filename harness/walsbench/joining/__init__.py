"""Joining a source with Glottolog and with other databases."""
