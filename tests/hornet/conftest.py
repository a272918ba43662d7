import pytest

pytest.register_assert_rewrite("tests.hornet.network", "tests.hornet.rest", "tests.hosts")
