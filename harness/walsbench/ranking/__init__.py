"""Scores and leaderboards, and what of them the public may see."""
