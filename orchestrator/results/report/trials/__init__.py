"""The report of trials, training or tuning."""
