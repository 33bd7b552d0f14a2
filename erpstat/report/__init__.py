"""Results as an MNE report, and as a methods paragraph with its references."""

from ._methods import methods_paragraph, references
from ._page import add_results, make_report, write_report

__all__ = ["add_results", "make_report", "methods_paragraph", "references", "write_report"]
