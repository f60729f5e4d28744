"""The dashboard. `draw` turns numbers into coloured cells, and needs no Textual."""
