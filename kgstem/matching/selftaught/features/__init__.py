"""What the values of a pair say, in numbers that mean the same in any schema."""
