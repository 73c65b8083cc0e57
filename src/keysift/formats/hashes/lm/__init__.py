"""LAN Manager, with all that is peculiar to it: its halves, its capitals and its code page."""
