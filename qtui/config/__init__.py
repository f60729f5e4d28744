"""`Settings`, the presets, and the registry of agents, worlds and their settings."""
