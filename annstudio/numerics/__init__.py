"""The mathematics that the kinds share. Nothing here knows about tables or columns."""
