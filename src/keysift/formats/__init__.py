"""The formats: what each says about itself, and the registry that holds them."""
