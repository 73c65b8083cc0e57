"""The work of a search: what is left of it, who gets which tile, and which targets are found."""
