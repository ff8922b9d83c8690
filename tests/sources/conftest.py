import pytest

from kgstem import sources
from kgstem.mapping import load_mapping
from kgstem.vocabulary import PREFIXES

HEADER = "".join(f"@prefix {name}: <{iri}> . " for name, iri in (PREFIXES | {"": "http://e.org/"}).items())


@pytest.fixture
def write(tmp_path):
    """Write a file. Turtle and TriG get the usual prefixes, and `:` for http://e.org/, on their first line."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, str):
            content = (HEADER * name.endswith((".ttl", ".trig")) + content).encode()
        path.write_bytes(content)
        return path

    return write


@pytest.fixture
def read():
    def read(source, mapping="place", **options):
        side = load_mapping(mapping, prefixes={"": "http://e.org/"}).source
        return sources.read(source, side, options)

    return read


@pytest.fixture
def entities(read):
    """Read a source as {id: {field: sorted values}}, without empty fields, and with ids short of http://e.org/."""

    def entities(source, mapping="place", without=("class",), **options):
        records = read(source, mapping, **options)
        assert records.ids.to_list() == sorted(set(records.ids))
        found = [{} for _ in records.ids]
        for name, table in records.values.items():
            for row, *cells in () if name in without else table.sort(table.columns).rows():
                found[row].setdefault(name, []).append(" ".join(filter(None, cells)))
        return dict(zip(records.ids.str.strip_prefix("http://e.org/"), found, strict=True))

    return entities
