"""The command line: a thin view of `tenor.core`."""
