"""The project store and its records."""
