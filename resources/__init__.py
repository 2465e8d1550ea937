"""Files that ship with Tenor."""
