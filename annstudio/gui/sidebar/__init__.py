"""The left side of the window: the table in brief, the network picker and the settings."""
