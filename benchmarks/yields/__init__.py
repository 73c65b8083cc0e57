"""The parts of curves.py."""
