"""A filled database as DataFrames and files. Each keeps its guesses apart from observations."""
