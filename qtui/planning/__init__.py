"""Dynamic programming on a known transition table: planners and exact scores."""
