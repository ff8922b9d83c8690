import polars as pl
import pytest

from kgstem.fields.language.normalise import normalise


@pytest.mark.parametrize(
    "decorated",
    ["🎷 Jazz night ✨", "Jazz👩‍🎤night", "<b>Jazz</b><br/>night", '<a href="/j">Jazz</a> night', "Jazz <night>"],
)
def test_emoji_and_html_add_no_words(decorated):
    assert normalise(pl.Series([decorated])).to_list() == ["jazz night"]
