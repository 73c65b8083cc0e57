"""The format of Wi-Fi captures."""
