"""Where there is speech, and what is said."""
