"""Checks a verb's arguments against their annotations, and shows its options to `help()`."""

import functools
import inspect
import numbers
import os
import reprlib
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Annotated, Any, ParamSpec, TypeVar, Union, get_args, get_origin

from kgstem import files, outputs
from kgstem.errors import OptionError
from kgstem.options import TAKEN_BY, MatcherLike, option_of

P = ParamSpec("P")
R = TypeVar("R")

_KINDS: dict[Any, tuple[str, Any]] = {
    str: ("text", str),
    os.PathLike: ("a path", os.PathLike),
    bool: ("true or false", bool),
    int: ("a whole number", numbers.Integral),
    float: ("a number", numbers.Real),
    dict: ("a dict", Mapping),
    MatcherLike: ("a matcher", MatcherLike),
}
"""The types that are checked here. Sources, mappings and links are checked by their readers."""


def verb(function: Callable[P, R]) -> Callable[P, R]:
    """Refuse all unknown and unfit arguments at once. `**options` gets those of `TAKEN_BY` that are not None.

    The verb's outputs are guarded, and are replaced together when it returns.
    """
    signature, shared = inspect.signature(function), TAKEN_BY.get(function.__name__, {})
    own = [parameter for parameter in signature.parameters.values() if parameter.kind is not parameter.VAR_KEYWORD]
    hints = {parameter.name: parameter.annotation for parameter in own}
    positional = [parameter.name for parameter in own if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]
    shared = {name: hint for name, hint in shared.items() if name not in hints}

    @functools.wraps(function)
    def checking(*args: Any, **keywords: Any) -> R:
        given = dict(zip(positional, args, strict=False)) | keywords
        options = checked(given, hints | shared)
        written, inputs = outputs.guard(function.__name__, given | {"further": args[len(positional) :]})
        keywords = {name: value for name, value in keywords.items() if name in hints}
        keywords |= {name: value for name, value in options.items() if name not in hints}
        with files.together(written):
            result = function(*args, **keywords)
        outputs.remember(result, function.__name__, inputs)
        return result

    shown = [parameter.replace(annotation=bare(parameter.annotation)) for parameter in own] + [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_accepted(hint) | None)
        for name, hint in shared.items()
    ]
    checking.__dict__["__signature__"] = signature.replace(parameters=shown)
    lines = [f"{name}: {option.described}" for name, hint in (hints | shared).items() if (option := option_of(hint))]
    checking.__doc__ = inspect.cleandoc(function.__doc__ or "") + "\n    ".join(["\n\nOptions:", *lines]) * bool(lines)
    return checking


def checked(given: Mapping[str, Any], hints: Mapping[str, Any]) -> Any:
    """The options that are set, or an error that lists every mistake in them."""
    if found := mistakes(given, hints):
        raise OptionError(found)
    options = {name: value for name, value in given.items() if value is not None}
    for name, value in list(options.items()):
        if (option := option_of(hints[name])) and option.per_source and _is_list(value):
            options[name] = next(iter(value))
            if len(value) > 1:
                options.setdefault("by_source", {})[name] = list(value)
    return options


def mistakes(given: Mapping[str, Any], hints: Mapping[str, Any]) -> list[str]:
    found = []
    for name, value in given.items():
        if name not in hints:
            close = get_close_matches(str(name), hints, 1)
            advice = f"Did you mean `{close[0]}`?" if close else f"The options are {', '.join(hints)}."
            found.append(f"There is no option `{name}`. {advice}")
        elif value is not None and (allowed := _unmet(value, hints[name])):
            option = option_of(hints[name])
            found.append(f"{option.flag if option else f'`{name}`'} is {allowed}, not {reprlib.repr(value)}.")
    return found


def bare(hint: Any) -> Any:
    return get_args(hint)[0] if get_origin(hint) is Annotated else hint


def alternatives(hint: Any) -> tuple[Any, ...]:
    hint = bare(hint)
    if get_origin(hint) not in (Union, UnionType):
        return (hint,)
    return tuple(kind for part in get_args(hint) if part is not NoneType for kind in alternatives(part))


def _accepted(hint: Any) -> Any:
    option, kind = option_of(hint), bare(hint)
    return kind | Sequence[kind] if option and option.per_source else kind  # type: ignore[valid-type]


def _unmet(value: Any, hint: Any) -> str | None:
    """What the value should have been, if it is not."""
    option = option_of(hint)
    several = option and option.per_source and _is_list(value) and len(value)
    for one in value if several else [value]:
        if not _fits(one, hint):
            return _in_words(hint)
        if option and option.check and not option.check.holds(one):
            return option.check.allowed
    return None


def _is_list(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping)


def _fits(value: Any, hint: Any) -> bool:
    def fits(kind: Any) -> bool:
        origin = get_origin(kind) or kind
        if origin in (Sequence, list):
            return _is_list(value) and all(_fits(item, get_args(kind)[0]) for item in value)
        if origin not in _KINDS:
            return True
        return isinstance(value, _KINDS[origin][1]) and (origin is bool or not isinstance(value, bool))

    return any(map(fits, alternatives(hint)))


def _in_words(hint: Any) -> str:
    origins = [get_origin(kind) or kind for kind in alternatives(hint)]
    names = [_KINDS[origin][0] if origin in _KINDS else "a list" for origin in origins]
    return " or ".join(name for name in names if name != "text" or os.PathLike not in origins)
