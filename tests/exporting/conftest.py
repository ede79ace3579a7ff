import pytest

# A notebook to export, not to run.
collect_ignore = ["ordinary.ipynb"]


@pytest.fixture(params=["html", "pdf"])
def kind(request):
    return request.param
