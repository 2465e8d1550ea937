"""Tracks on one time axis, with zoom, pan and playback."""
