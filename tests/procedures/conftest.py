import pytest

from stepwatch.protocols.procedure import read_procedure


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "task.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_procedure(path)

    return read
