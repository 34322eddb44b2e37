"""A filled database to look at: the atlas, and maps for a paper."""
