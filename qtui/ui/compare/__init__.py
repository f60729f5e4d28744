"""Comparing variants in the app."""
