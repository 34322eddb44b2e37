"""What a system is, and how systems are found."""
