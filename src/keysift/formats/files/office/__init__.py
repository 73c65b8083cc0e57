"""The formats of Office documents."""
