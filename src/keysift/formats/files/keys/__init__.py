"""The formats of private keys, key stores, and files that are encrypted with a passphrase by their programs."""
