"""Making sense of a run: reports, explanations and diagnoses."""
