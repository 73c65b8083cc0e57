"""The offline search of Pwned Passwords, in whichever form the user downloaded it. docs/audit.md has the method."""
