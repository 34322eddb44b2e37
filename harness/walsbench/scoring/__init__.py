"""From submission files to marks, and from marks to leaderboards."""
