"""Output folders: what may be written or removed in them, and whether their files are current."""
