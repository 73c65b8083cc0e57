"""The formats of locked files, in a folder for each kind of file."""
