"""How each shipped model is made from public data."""
