import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgstem import KgstemError
from kgstem.links.delimited import read_table

ROWS = [("1", "Café, Bar", "43.7"), ("2", "Inn", None)]


def table(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    return read_table(tmp_path / "t.csv")


@pytest.mark.parametrize(
    "text",
    [
        'id,name,lat\n1,"Café, Bar",43.7\n2,Inn,\n',
        "\ufeffid;name;lat\r\n1;Café, Bar;43.7\r\n2;Inn;\r\n",
        "id\tname\tlat\r1\tCafé, Bar\t43.7\r2\tInn",
        "sep=|\nid|name|lat\n1|Café, Bar|43.7\n2|Inn|\n",
        'Venues, May\n\nid,name,lat\n\n1,"Café, Bar",43.7\n,,\n2,Inn,\n,,\n',
        "Venues;;;\nExported:;today;;\n;;;\nid;name;lat;\n1;Café, Bar;43.7;\n2;Inn;;\n",
        'id,name,lat\n"1,""Café, Bar"",43.7"\n2,Inn,\n',
        'id , name , lat\n1 , "Café, Bar" , 43.7\n2 , Inn ,\n',
        'id,name,lat\n1,"Café, Bar",43.7\nid,name,lat\n2,Inn,\n',
    ],
)
def test_files_as_saved_give_the_clean_table(tmp_path, text):
    frame = table(tmp_path, text).frame
    assert (frame.columns, frame.rows()) == (["id", "name", "lat"], ROWS)


def test_lines_count_blank_rows_and_breaks_within_cells(tmp_path):
    assert table(tmp_path, 'Title\n\nid,name\n1,"a\nb"\n\n2,c\n').lines.to_list() == [4, 7]


def test_a_quote_inside_an_unquoted_cell_is_text(tmp_path):
    assert table(tmp_path, 'id,name\n1,12" Subs\n2,Inn\n3,6" Subs\n').frame["name"].to_list() == [
        '12" Subs',
        "Inn",
        '6" Subs',
    ]


def test_unnamed_and_repeated_columns_get_names(tmp_path):
    assert table(tmp_path, ",a,a\n0,x,y\n").frame.columns == ["column 1", "a", "a (3)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ('id,name\n1,"open\n2,b\n', "line 2: a quoted cell"),
        ("id,name\n1,a\n2,b,c\n3,d\n", "line 3: more cells"),
        ("id,name\n" + "1,a\n" * 300 + "2,b,,,c\n", "line 302: more cells"),
        ("i\0d\0", "not UTF-8"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, text, message):
    with pytest.raises(KgstemError, match=message):
        table(tmp_path, text)


cells = st.text('ab,;\t"\n é', min_size=1, max_size=6).map(lambda text: f"x{text}y")


@given(st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=6), st.sampled_from(",;\t"), st.booleans())
def test_what_a_csv_writer_writes_is_read_back(tmp_path_factory, rows, separator, quote_all):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=int(quote_all)).writerows([("p", "q", "r"), *rows])
    assert table(tmp_path_factory.mktemp("csv"), text.getvalue()).frame.rows() == rows
