"""Tables that are made and not read: from a formula, or by hand."""
