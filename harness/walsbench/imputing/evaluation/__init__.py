"""How far to trust the predictions, and which observed cells to doubt."""
