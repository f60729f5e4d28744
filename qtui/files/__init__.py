"""What goes to disk and comes back: runs, tables and episode logs."""
