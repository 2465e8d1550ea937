"""The rows of `everything.py`. Each module's `jobs(folder)` lists some, with their inputs."""
