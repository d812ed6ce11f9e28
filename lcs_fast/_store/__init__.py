"""What users store: the archive of a model file, the codec for its contents, and the ways from older formats."""
