"""A pytest plugin for `make test-lowest`: pgmpy cannot be installed beside numpy 1.26, so its tests are skipped."""

import pytest

from scenegraph_search.errors import MissingExtraError


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except (ModuleNotFoundError, MissingExtraError) as error:
        if "pgmpy" in str(error):
            pytest.skip("needs the pgmpy extra")
        raise
