"""A user's table, a CLDF dataset or a named database, read as a task that asks nothing."""
