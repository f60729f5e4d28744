"""The library: what the commands, the dashboard and a notebook all call."""
