"""Networks whose hidden units answer to nearness: each gives a bell around its centre."""
