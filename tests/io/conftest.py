import pytest

from clustersense._io import DataFile
from tests.support.files import read_whole


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and read it."""

    def save_and_read(content, name="table.csv", roles=None, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_whole(DataFile(path, **options), roles or {})

    return save_and_read


@pytest.fixture
def read_column(read):
    """Read cells as column x of a semicolon file."""

    def save_and_read(cells, **options):
        rows = "".join(f"r{n};{cell}\n" for n, cell in enumerate(cells))
        return read("id;x\n" + rows, **options)

    return save_and_read
