"""Many runs at once: trials, where they run, comparisons and their statistics."""
