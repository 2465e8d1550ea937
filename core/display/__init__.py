"""What the window draws, as arrays."""
