"""One renderer for each type of figure, and the board that arranges them."""
