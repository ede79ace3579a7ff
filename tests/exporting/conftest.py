import pytest


@pytest.fixture(params=["html", "pdf"])
def kind(request):
    return request.param
