"""The window: a thin view of `tenor.core`."""
