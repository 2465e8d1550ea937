"""The Start page and the import dialog."""
