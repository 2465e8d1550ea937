"""Labelling: what an annotator sees and does, and the help that they get."""
