"""Strings."""

import math

from . import Arguments, Draw, TensorData, op
from .sparse import integers, row_splits

_PIECES = ("a", "b", " ", ",", "ab", "1", "  ", "\n", "é", "日", "😀", "A_", "-", "\xa0", "$", "]")
_ATOMS = (
    r"a b \s \S \d \w \W . [ab] [^a] [a-z] [\s,] [^\S\n] [\w-] [] [^] \x61 \u00e9 é \n \$ \p ] {"
)
_ANCHORS = ("^", "$", r"\b", r"\B", "(?=a)", "(?!a)", "(?<=a)", "(?<! )")
_REPEATS = ("", "", "", "+", "*", "?", "{2}", "{1,2}", "+?", "*?", "{,2}")
_REWRITES = ("", "x", "$1", "$2", "$&", "$$", "$`", "$'", "$<word>", "$01", "$10", "$0", r"\1", "é")


def _texts(d: Draw, shape: list[int], longest: int = 8) -> TensorData:
    def text() -> str:
        pieces = d.indices([d.integer(0, longest)], len(_PIECES)).values
        return "".join(_PIECES[i] for i in pieces)

    return TensorData([text() for _ in range(math.prod(shape))], shape, "string")


@op("string.string_split")
def _split(d: Draw) -> Arguments:
    delimiter = d.choice(" ", "", ", ", "a", "é", "ab\n")
    return _texts(d, [d.size(high=5)]), delimiter, d.optional(d.boolean())


@op("string.string_n_grams")
def _n_grams(d: Draw) -> Arguments:
    splits = row_splits(d, d.size(high=4))
    data = _texts(d, [splits[-1] + d.rarely(3)], 2)
    widths, pad_width = d.integers(d.integer(1, 3), 1, 5), d.integer(-1, 3)
    pads = d.choice("<", ""), d.choice("RP", "")
    return data, integers(splits), d.choice("|", "", "é "), widths, *pads, pad_width, d.boolean()


@op("string.string_to_hash_bucket_fast")
def _hash(d: Draw) -> Arguments:
    # The hash has a formula of its own for up to 3, 7, 16, 32 and 64 bytes, and for more.
    texts = _texts(d, d.shape((0, 2), max_elements=6), d.choice(4, 12, 40, 150))
    return texts, d.choice(2**31 - 1, 10, 1, 2**40, d.integer(0, 1000))


def _pattern(d: Draw) -> str:
    def term() -> str:
        if d.rarely(15):
            return d.choice(*_ANCHORS)
        return d.choice(*_ATOMS.split()) + d.choice(*_REPEATS)

    if d.rarely():
        return d.choice("(", "[a", "*", "a**", "a++", "(?i)a", "(?P<n>a)", "[b-a]", "a\\")
    first, second = ("".join(term() for _ in range(d.integer(0, 2))) for _ in range(2))
    form = d.choice("{}{}", "({}){}", "({})|({})", "(?<word>{}){}", r"({})\1{}", "(?:{}|{})")
    return form.format(first, second)


@op("string.static_regex_replace")
def _regex_replace(d: Draw) -> Arguments:
    rewrite = d.choice(*_REWRITES) + d.choice("", *_REWRITES)
    texts = _texts(d, d.shape((0, 2), max_elements=4))
    return texts, _pattern(d), rewrite, d.optional(d.boolean())
