"""The table of a file's columns."""

from prcbook._utils.errors import ColumnPreview
from prcbook.display.blocks import Table
from prcbook.display.text import to_text


def columns_text(columns: ColumnPreview) -> str:
    """For a terminal or a traceback. Reports never hold it, since it quotes cells."""
    body = [[name, example, role or "-"] for name, example, role in columns]
    return to_text([Table(["Column", "Example", "Role"], body, align="lll")])
