"""Networks for rows that follow each other in time."""
