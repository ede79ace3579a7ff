import pytest
from click.testing import CliRunner

from prcbook.cli.main import main


@pytest.fixture(scope="session")
def command():
    return lambda *arguments: CliRunner().invoke(main, [str(one) for one in arguments])
