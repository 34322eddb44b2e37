"""Reading and writing files. Nothing here knows what a task is."""
