"""Feature sets, their extraction and their cache."""
