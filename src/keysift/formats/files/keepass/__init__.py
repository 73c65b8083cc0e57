"""The formats of KeePass databases."""
