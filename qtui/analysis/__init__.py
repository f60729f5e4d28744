"""Making sense of runs: reports, comparisons, explanations and diagnoses."""
