import pytest

from kgstem.vocabulary import PREFIXES


@pytest.fixture
def turtle(tmp_path):
    """Write a Turtle file that may use the built-in prefixes, and `:` for its own things."""

    def write(name, text):
        prefixes = PREFIXES | {"": "http://x.example/"}
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("".join(f"@prefix {key}: <{iri}> .\n" for key, iri in prefixes.items()) + text)
        return tmp_path / name

    return write
