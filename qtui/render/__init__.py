"""Terminal cells and matplotlib figures, both drawn from the same plain data."""
