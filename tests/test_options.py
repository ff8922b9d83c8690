import inspect
import pydoc
import typing

import pytest

import kgstem
from kgstem.options import TAKEN_BY

VERBS = [name for name in kgstem.__all__ if name.islower()]


@pytest.mark.parametrize("name", VERBS)
def test_every_verb_refuses_an_unknown_option(name):
    with pytest.raises(kgstem.KgstemError, match="no option `colour`"):
        getattr(kgstem, name)(colour="red")


@pytest.mark.parametrize("name", ["dedupe", "link", "fuse", "inspect", "validate", "extract"])
def test_sources_and_results_have_types(name):
    hints = typing.get_type_hints(getattr(kgstem, name))
    assert typing.Any not in (hints["source"], hints["return"], *typing.get_args(hints["source"]))


def test_all_mistakes_are_told_at_once_before_any_reading():
    with pytest.raises(TypeError) as raised:
        kgstem.link(
            "absent", "absent", treshold=0.6, max_cluster="9", skip_invalid="no", cardinality="2:2", classes=[1]
        )
    assert str(raised.value).splitlines() == [
        "There are 5 mistakes:",
        "- There is no option `treshold`. Did you mean `threshold`?",
        "- --max-cluster is a whole number, not '9'.",
        "- --skip-invalid is true or false, not 'no'.",
        "- --cardinality is one of 1:1, 1:n, n:1, n:m, not '2:2'.",
        "- --class is text or a list, not [1].",
    ]


def test_the_command_line_tells_all_mistakes_too(cli):
    outcome = cli("dedupe", "absent", "--threshold", 2, "--max-cluster", 1)
    assert "--threshold is above 0" in outcome.err and "--max-cluster is at least 2" in outcome.err


@pytest.mark.parametrize("name", TAKEN_BY)
def test_help_names_every_option(name):
    function = getattr(kgstem, name)
    shown = pydoc.render_doc(function, renderer=pydoc.plaintext)
    assert set(TAKEN_BY[name]) <= set(inspect.signature(function).parameters)
    assert all(f"    {option}: " in shown for option in TAKEN_BY[name])
