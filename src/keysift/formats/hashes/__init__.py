"""The formats in which systems store their accounts' passwords."""
