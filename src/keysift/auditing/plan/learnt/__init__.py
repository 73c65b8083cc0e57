"""Steps whose guesses are learnt from the passwords that the audit has cracked."""
