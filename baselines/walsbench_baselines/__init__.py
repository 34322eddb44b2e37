"""The simple systems that every other one should beat."""
