"""Launcher: `python main.py` does what `tenor` does."""

import sys

from tenor.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
