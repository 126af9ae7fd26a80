import shutil

import pytest

from tests.tournament.fields import write_folder


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Seventeen-team tournaments of 2006 to 2012. Tests must leave it as it is."""
    return write_folder(tmp_path_factory.mktemp("data"), range(2006, 2013), box=True)


@pytest.fixture
def own_folder(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "data")
