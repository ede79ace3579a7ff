"""How much a file may hold. Each limit is checked before the memory is spent."""

from prcbook._utils.errors import InputError

MAX_BYTES = 2 * 2**30
# Parsing text takes about six times its size.
MAX_TEXT_BYTES = 750 * 2**20
MAX_COLUMNS = 20_000
# The time that DuckDB takes to build a query grows with the square of these.
MAX_ENGINE_COLUMNS = 2_000
MAX_ENGINE_SCORES = 1_000
MAX_CELLS = 250_000_000
MAX_SHEET_CELLS = 30_000_000
MAX_JSON_DEPTH = 64
MAX_JSON_CONTAINERS = 10_000_000
MAX_HEADER_LINE = 100

# Real predictions never pack this well, so past this size the ratio gives a bomb away early.
MAX_PACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 64 * 2**20

_USE_PARQUET = (
    "Keep only the columns that you need, or save the table as a folder of Parquet files."
)


def unpacked_allowance(packed: int) -> int:
    """The most bytes that a compressed file of this size may unpack to."""
    return min(MAX_BYTES, max(ALWAYS_UNPACKED_BYTES, packed * MAX_PACKING_RATIO))


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is over the limit of {MAX_BYTES / 2**30:g} GB for reading into memory. "
            + _USE_PARQUET
        )


def check_text(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(
            f"The text is over the limit of {MAX_TEXT_BYTES / 2**20:,.0f} MB for reading into "
            f"memory. {_USE_PARQUET} With memory to spare, load it as a pandas DataFrame."
        )


def check_for_duckdb(columns: int, scores: int) -> None:
    for found, most, what in (
        (columns, MAX_ENGINE_COLUMNS, "columns"),
        (scores, MAX_ENGINE_SCORES, "columns of scores"),
    ):
        if found > most:
            raise InputError(
                f"The table has {found:,} {what}; through DuckDB the limit is {most:,}. Keep only "
                "the columns that you need, such as the predicted class and its score, or load it "
                "as a pandas DataFrame."
            )


def check_unpacked(size: int, packed: int) -> None:
    check_bytes(size)
    allowance = unpacked_allowance(packed)
    if size > allowance:
        raise InputError(
            f"The file unpacks to more than {allowance / 2**20:,.0f} MB, the limit for a "
            f"compressed file of {packed:,} bytes. If you trust it, save it uncompressed."
        )


def check_shape(rows: int, columns: int, most_cells: int | None = None) -> None:
    most_cells = most_cells or MAX_CELLS
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns that you need, with one row for each item."
        )
    if rows * columns > most_cells:
        raise InputError(
            f"The table spans {rows:,} rows and {columns:,} columns; the limit is "
            f"{most_cells:,} cells. " + _USE_PARQUET
        )
