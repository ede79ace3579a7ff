import pytest
from click.testing import CliRunner

from prcbook.cli.main import main
from prcbook.reporting.startup import hasten_imports

hasten_imports()


@pytest.fixture(scope="session")
def command():
    return lambda *arguments: CliRunner().invoke(main, [str(one) for one in arguments])
