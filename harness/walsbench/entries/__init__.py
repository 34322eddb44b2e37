"""The files that people hand in: the manifest, reading them, and the rules."""
