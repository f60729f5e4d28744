"""Agents that users write: an `update` function, or a whole agent in a file."""
