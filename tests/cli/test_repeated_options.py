import typer
from typer.core import TyperOption

from mineyard_site.cli import app


def options_of(command, words=()):
    yield from ((words, option) for option in command.params if isinstance(option, TyperOption))
    for name, child in getattr(command, "commands", {}).items():
        yield from options_of(child, (*words, name))


def test_every_option_that_takes_one_value_is_refused_when_given_twice(mineyard):
    single = [
        (words, option) for words, option in options_of(typer.main.get_command(app)) if not option.multiple
    ]
    assert {("bench",), ("up",), ("train", "dt"), ("dataset", "split")} <= {words for words, _ in single}
    for words, option in single:
        first, second = option.opts[0], [*option.opts, *option.secondary_opts][-1]
        given = [first, second] if option.is_flag else [first, "1", second, "2"]
        done = mineyard(" ".join(words), *given)
        assert (done.code, done.out) == (2, ""), (words, given)
        assert first in done.err
        assert "is given 2 times" in done.err


def test_the_form_with_an_equals_sign_counts_too(mineyard):
    assert "--seed is given 2 times" in mineyard("dataset generate --seed=1 --out a.json --seed 2").err


def test_a_value_that_looks_like_an_option_is_no_repeat(mineyard):
    assert "--out: The name must end in" in mineyard("dataset generate --out --out").err
