"""The named tasks, a task's folder, and what hosting adds to a task."""
