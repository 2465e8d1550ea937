"""A stream of sound in, predictions out."""
