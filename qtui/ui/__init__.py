"""The dashboard's screens and widgets."""
