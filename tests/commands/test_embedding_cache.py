from pathlib import Path

import pytest

import stepwatch
from tests.videos import make_video


@pytest.fixture
def encodes():
    """Teaches a brief video, and tells whether its frames were encoded. It has been taught once."""
    Path("procedure.yaml").write_text("steps: [{text: Begin}, {text: End}]")
    make_video("demo.mp4", seconds=2)

    def encodes(video="demo.mp4", **options):
        frames = []
        options = {"fps": 2, "on_progress": lambda *progress: frames.append(progress), **options}
        stepwatch.teach("procedure.yaml", [video], "m.model", **options)
        return bool(frames)

    assert encodes()
    return encodes


def entries():
    return list(Path("cache/embeddings").iterdir())


def test_the_same_content_is_not_encoded_again(encodes):
    model = Path("m.model").read_bytes()
    assert not encodes(Path("demo.mp4").rename("same.mp4"))
    assert Path("m.model").read_bytes() == model.replace(b"demo.mp4", b"same.mp4")  # it holds the name


def test_turned_off_it_is_neither_read_nor_written(encodes, monkeypatch):
    monkeypatch.setenv("STEPWATCH_EMBEDDING_CACHE", "off")
    assert encodes()
    assert encodes(fps=2.5)
    assert len(entries()) == 1


def test_another_file_area_or_rate_is_encoded_anew(encodes):
    assert encodes(area=(0.2, 0, 1, 1))
    assert encodes(fps=2.5)
    make_video("demo.mp4", seconds=2, size=(96, 96))
    assert encodes()


def test_a_damaged_entry_is_made_anew(encodes):
    (entry,) = entries()
    entry.write_bytes(entry.read_bytes()[:-100])
    assert encodes()
    assert not encodes()
