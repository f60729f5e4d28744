"""The parts of the dashboard, one file each."""
