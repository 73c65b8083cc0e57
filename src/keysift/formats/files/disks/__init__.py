"""The formats of encrypted disks."""
