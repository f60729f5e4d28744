"""Pictures made of terminal cells, for the dashboard and the commands alike."""
