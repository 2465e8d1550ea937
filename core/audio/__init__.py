"""Decoding, preparing, detecting and playing sound."""
