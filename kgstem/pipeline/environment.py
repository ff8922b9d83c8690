"""What two runs or two machines must share for their hashes and scores to mix."""

import polars as pl

from kgstem import __version__


def environment() -> dict[str, str]:
    # polars promises no stable hash across versions or processors, so a few are tried.
    sample = pl.DataFrame({"short": "a", "long": "a text too long to be stored inline", "real": 0.5, "whole": [7]})
    hashes = [sample.hash_rows().item(), *(column.hash(seed).item() for column in sample for seed in (0, 1))]
    return {"kgstem's version": __version__, "polars' hashing": f"{pl.__version__}/{sum(hashes) % 2**64:x}"}
