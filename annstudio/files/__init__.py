"""The files that the program writes, and reads back."""
