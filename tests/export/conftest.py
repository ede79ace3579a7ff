import pytest

from prcbook.reporting.startup import hasten_imports

hasten_imports()


@pytest.fixture(params=["html", "pdf"])
def kind(request):
    return request.param
