"""The model that needs no training: zxcvbn's ranked lists, and priors for what those lists don't show.

They hold no capitals, few symbols and no recent years. The priors are round figures of our own, which follow what
studies of passwords agree on: most are a word and then digits, a capital comes first, and a symbol comes last.
"""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence

from ...backends import cache
from .grammar import Grammar
from .keyboard import walks
from .model import UNSEEN, WHOLE, Model, Weights, mixture
from .training import ONCE, train

YEAR = 2026  # fixed, so that the order of candidates doesn't change with the clock
DICTIONARIES = {"female_names": 5, "male_names": 5, "surnames": 3, "english_wikipedia": 3, "us_tv_and_film": 3}
# In 10,000 passwords.
STRUCTURES = """
    l 1500  lD 2300  lS 90  lDS 110  lSD 120  lSDS 8  lDSD 10  D 900  DS 12  SD 6  DSD 12  DSDSD 12  SDS 2  S 2
    C 180  CD 1000  CS 70  CDS 520  CSD 260  CSDS 25  CDSD 12  U 110  UD 150  UDS 20  USD 14  US 6
    Dl 230  DC 40  DU 20  Sl 14  SC 10  DSl 8  DSC 5  DlD 45  DCD 10  DlS 8  DCS 14  SlS 10  SCS 6  SlD 10
    SCD 24  SCDS 8  UU 14  UUD 14
    ll 420  llD 300  llS 14  llDS 16  llSD 10  lSl 60  lSlD 40  lDl 130  lDlD 40  lll 50  lllD 20  lSlSl 8
    Cl 20  ClD 90  ClDS 45  ClSD 16  ClS 8  CC 25  CCD 80  CCDS 55  CCSD 16  CCS 10  CSC 8  CSCD 20  CSlD 12  CDC 8
    CDl 14  CDlS 8  CDCS 6  CCC 5  CCCD 8  CCCDS 5  CSCSCD 3  Dll 14  DlDl 14
    K 60  KD 8  KS 8  KDS 2  Kl 4  lK 3  CK 2
"""
SYMBOLS = (
    "! 400  @ 150  . 110  _ 80  # 60  * 55  - 45  $ 45  ? 18  !! 22  + 12  & 10  % 8  / 7  !!! 8  !@# 8  !@ 5  ** 4"
)
MORE_SYMBOLS = ", 4  = 4  $$ 4  @@ 3  .. 3  ... 3  ## 2  !@#$ 3  @# 2  !? 1  ?! 1  *** 1  $$$ 1"
LENGTHS = (
    "1 1  2 1  3 2  4 15  5 25  6 150  7 130  8 230  9 150  10 120  11 65  12 50  13 25  14 16  15 9  16 6  17 2  18 2"
)
NUMBERS = "1 300  123 130  2 50  12 50  01 35  1234 35  3 25  11 22  7 20  13 18  12345 14  123456 14  007 6  321 4"
CALENDAR = """summer winter spring autumn fall january february march april may june july august september october
    november december monday friday"""
HELP_DESK = "password welcome changeme admin letmein hello test start temp secret company login user office"
LOOKALIKES = (
    "o0",
    "a@",
    "e3",
    "i1",
    "a@ o0",
    "s$",
    "a4",
    "e3 o0",
    "a@ s$ o0",
    "a@ e3 i1 o0",
    "a4 e3 i1 o0",
    "s5",
    "a@ s$",
)
DISGUISED = 3000  # so many of the commonest words get look-alikes
DOUBT = 4  # new strings that are expected beyond those that the sightings suggest
MOST_TRUST = 4  # times the base's share, as finds lean to what was tried


def _table(text: str) -> dict[str, int]:
    items = text.split()
    return {key: int(weight) for key, weight in zip(items[::2], items[1::2], strict=True)}


def zipf(ranked: Iterable[str], head: int) -> dict[str, int]:
    """Weigh a list by Zipf's law. The weight has halved after `head` entries."""
    return {text: (1 << 32) // (head + rank) for rank, text in enumerate(ranked)}


def _digits(year: int) -> Iterable[tuple[int, Weights]]:
    """Yield the priors for digits, each after its share."""
    recent = zipf(map(str, [year, year - 1, year + 1, *range(year - 2, year - 25, -1), year + 2, year + 3]), 2)
    born = {str(each): 40 - abs(each - (year - 36)) for each in range(year - 70, year)}
    days = [(f"{day:02}", f"{month:02}") for month in range(1, 13) for day in range(1, 32)]
    yield 22, _table(NUMBERS)
    yield 9, recent
    yield 4, {each[2:]: weight for each, weight in recent.items()}
    yield 7, born
    yield 5, {each[2:]: weight for each, weight in born.items()}
    yield 3, dict.fromkeys([d + m for d, m in days] + [m + d for d, m in days], 1)
    for share, layout in ((2, "{d}{m}{yy}"), (1, "{m}{d}{yy}"), (2, "{d}{m}{y}"), (1, "{m}{d}{y}"), (1, "{y}{m}{d}")):
        yield share, {layout.format(d=d, m=m, y=y, yy=y[2:]): weight for y, weight in born.items() for d, m in days}


def _disguised(words: Weights) -> Counter[str]:
    """Return the commonest words with look-alikes for some of their letters, other than the first."""
    swaps = [str.maketrans(pairs[::3], pairs[1::3]) for pairs in LOOKALIKES]
    result: Counter[str] = Counter()
    for (word, weight), (rank, swap) in itertools.product(Counter(words).most_common(DISGUISED), enumerate(swaps, 2)):
        if len(word) > 3 and (changed := word[0] + word[1:].translate(swap)) != word:
            result[changed] = max(result[changed], weight // rank)
    return result


def _listed(weights: Weights) -> dict[str, int]:
    return {text: weight for text, weight in weights.items() if text != UNSEEN}


def usual_lengths() -> Weights:
    """Return the prior weight of each length of a password."""
    return {**_table(LENGTHS), UNSEEN: 100}


def derive(passwords: Sequence[str], year: int = YEAR) -> Model:
    """Return the default model for a ranked list of passwords."""
    # The lists give only ranks. Real passwords have a few favourites, and then fall off more slowly than by 1 / rank.
    counts = {password: 400_000 // (rank + 2) + 3_000_000 // (rank + 2000) for rank, password in enumerate(passwords)}
    seen, unseen = train(counts), {UNSEEN: 1}
    dictionaries = [
        (share, zipf(filter(str.isalpha, _ranked_lists()[name]), 100 * share)) for name, share in DICTIONARIES.items()
    ]
    workplace = [(1, zipf(CALENDAR.split(), 4)), (1, zipf(HELP_DESK.split(), 1))]
    words = mixture([(45, _listed(seen.words)), *dictionaries, *workplace])
    # A long number is a password by itself far more often than it is an ending.
    numbers = {number: ONCE * count for number, count in counts.items() if number.isdigit()}
    endings = train({password: count for password, count in counts.items() if password not in numbers}).digits
    return Model(
        structures=mixture([(88, _table(STRUCTURES)), (5, seen.structures), (7, {WHOLE: 1})]),
        words=mixture([(66, words), (2, _disguised(words)), (32, unseen)]),
        walks=mixture([(1, seen.walks), (1, walks())]),
        digits=mixture([(18, _listed(endings)), *_digits(year), (23, unseen)]),
        symbols=mixture([(94, _table(f"{SYMBOLS} {MORE_SYMBOLS}")), (2, {" ": 1}), (4, unseen)]),
        passwords={**seen.passwords, **numbers},
        lengths=usual_lengths(),
    )


@functools.cache
def default_model(year: int = YEAR) -> Model:
    """Return the default model. Recent years are counted back from `year`."""
    return derive(_ranked_lists()["passwords"], year)


def default_grammar(encoding: str = "utf-8") -> Grammar:
    """Return the default model's grammar, from the cache if it is there. No other grammar is ever cached."""
    key = cache.key_of("default grammar", encoding, _ranked_lists())
    if (data := cache.get(key)) is not None:
        return Grammar.from_bytes(data)
    grammar = Grammar.of(default_model(), encoding)
    cache.put(key, grammar.to_bytes())
    return grammar


def _ranked_lists() -> dict[str, list[str]]:
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    return dict(FREQUENCY_LISTS)


def adapted(passwords: Weights, base: Model | None = None) -> Model:
    """Return a model, by default the default one, leaning towards these passwords. The more they are, the further.

    Each is given with how often it was seen. Nothing is written anywhere.
    """
    base = base or default_model()
    if not any(passwords):
        return base
    mixed = {}
    for name, weights in train(passwords, base.words).by_name().items():
        own = {text: weight for text, weight in _listed(weights).items() if weight >= ONCE // 2}
        # As Witten and Bell have it, the more different strings were seen, the likelier the next is a new one.
        seen, new = sum(own.values()), ONCE * (len(own) + DOUBT)
        mixed[name] = mixture([(min(seen, MOST_TRUST * new), own), (new, getattr(base, name))])
    return Model(**mixed)
