"""Annotation files into and out of a project."""

from tenor.core.formats.annotations.exporting import FilesExist, export_annotations
from tenor.core.formats.annotations.importing import Applied, Imported, apply, read_for

__all__ = ["Applied", "FilesExist", "Imported", "apply", "export_annotations", "read_for"]
