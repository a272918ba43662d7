import shutil

import pytest

pytest.register_assert_rewrite("tests.cluster.rack", "tests.hosts")


@pytest.fixture(scope="package")
def rack(tmp_path_factory):
    """Three provisioned hosts. A test that takes one down brings it back, with `rack.whole()`."""
    from tests.cluster.rack import provisioned

    folder = tmp_path_factory.mktemp("rack")
    with provisioned(folder) as made:
        yield made
    shutil.rmtree(folder)
