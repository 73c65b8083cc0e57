"""The guesses that hints suggest. `order.guesses` gives them all, likeliest first."""
