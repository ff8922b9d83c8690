"""A run as one self-contained page, or as a table in a notebook."""

from kgstem.reporting.page import check_report_path, links_table, write_report

__all__ = ["check_report_path", "links_table", "write_report"]
