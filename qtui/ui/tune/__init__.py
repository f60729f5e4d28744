"""Tuning in the app."""
