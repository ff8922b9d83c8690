"""Text to numbers, points and times, a column at a time."""
