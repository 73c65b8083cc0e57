"""The audit's report: counts by account, and their forms as HTML, JSON and CSV. See docs/report.md."""

from .assessment import assess
from .model import Report
from .options import Options, prepare
from .writer import check_ending, write

__all__ = ["Options", "Report", "assess", "check_ending", "prepare", "write"]
