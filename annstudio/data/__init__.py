"""Reading tables, and turning their columns into numbers that a network can learn from."""
