"""URIEL's feature vectors for every language, with their gaps filled."""
