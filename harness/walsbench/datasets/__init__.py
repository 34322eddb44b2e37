"""The named datasets: downloading them, and what they say of languages."""
