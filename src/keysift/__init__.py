"""keysift: offline password auditing and recovery.

Only what this file exports is public. Every other module is internal, and may change in any release.
"""

__version__ = "0.1.0"

__all__ = ["__version__"]
