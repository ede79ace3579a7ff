import pytest

from prcbook.reading.read import read_predictions


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as the content of a file."""

    def read_content(content, name="predictions.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_predictions(path, **options)

    return read_content
