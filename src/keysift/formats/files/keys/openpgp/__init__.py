"""The formats of OpenPGP's messages and secret keys, and of gpg-agent's key files."""
