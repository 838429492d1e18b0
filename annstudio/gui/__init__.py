"""The window. It computes nothing: widgets send intents to the session, and redraw from it."""
