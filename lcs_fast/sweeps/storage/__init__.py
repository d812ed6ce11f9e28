"""What a sweep keeps in its folder, and the ways to read it."""
