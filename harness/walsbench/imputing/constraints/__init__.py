"""What a database shows about which values go together, and where a feature applies."""
