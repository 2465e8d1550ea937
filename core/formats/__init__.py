"""Label tables, corpus layouts and exported files."""
