"""A small table of places with duplicates, some of whose values would do harm as markup."""

import polars as pl

MARKUP = "<script>document.title='run'</script>"
MILLS = ["http://a.example/mill", "http://b.example/mill", "javascript:alert(1)"]
_NAMES = "Amber Birch Cedar Dune Escalope Fjord Grove Heron Iris Juniper Kestrel Larch".split()


def cafes():
    rows = [(id, f"Old Mill {MARKUP}", 44.2 + at * 1e-5, 7.1, "1 Mill Lane") for at, id in enumerate(MILLS)]
    for at, name in enumerate(_NAMES):
        lat, address = 44.21 + at * 1e-4, f"{at + 2} Quay Street"
        rows.append((f"http://a.example/{at}", f"{name} Cafe", lat, 7.1, address))
        rows.append((f"http://b.example/{at}", f"{name} Café" + " Bar" * (at % 2), lat, 7.1002, address))
    return pl.DataFrame(rows, ["id", "label", "lat", "lon", "address"], orient="row")
