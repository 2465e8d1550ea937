"""Annotation files into and out of a project."""

from tenor.core.formats.annotations.exporting import FilesExist, export_annotations
from tenor.core.formats.annotations.importing import Imported, apply, propose, read_for

__all__ = ["FilesExist", "Imported", "apply", "export_annotations", "propose", "read_for"]
