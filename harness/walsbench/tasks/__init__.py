"""Tasks: their data model, where they come from, and how they are split."""
