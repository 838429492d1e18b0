"""The dialogs that make a table: by hand, or from a formula."""
