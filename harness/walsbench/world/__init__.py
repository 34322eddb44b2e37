"""What Glottolog and other databases know about a source's languages."""
