"""Annotation files: TextGrid, ELAN, Audacity labels, SRT, WebVTT, RTTM and CSV."""
