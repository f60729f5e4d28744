"""What goes to disk and comes back: runs, tables, episode logs and figures."""
