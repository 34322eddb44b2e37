"""Typological databases as their keepers publish them, and new tasks made from them."""
