"""The rule language in plain Python, from its description. A rule is a list of (letter, arguments)."""

import string

POSITIONS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def _put(w, n, byte):
    return w[:n] + bytes([byte % 256]) + w[n + 1 :]


def _at(change):
    return lambda w, n: _put(w, n, change(w[n])) if n < len(w) else w


def _toggle(w, n):
    return w[:n] + w[n : n + 1].swapcase() + w[n + 1 :]


def _swap(w, n, m):
    return _put(_put(w, n, w[m]), m, w[n]) if 0 <= n < len(w) and 0 <= m < len(w) else w


def _title(w, xs):
    letters = (w[i : i + 1].upper() if i == 0 or w[i - 1] in xs else w[i : i + 1].lower() for i in range(len(w)))
    return b"".join(letters) if len(w) < 256 else w


def _toggle_after(w, n, x):
    places = [i for i in range(len(w)) if w[i : i + 1] == x]
    return _toggle(w, places[n] + 1) if n < len(places) and len(w) < 256 else w


FUNCTIONS = {
    ":": ("", lambda w: w),
    "l": ("", bytes.lower),
    "u": ("", bytes.upper),
    "t": ("", bytes.swapcase),
    "c": ("", bytes.capitalize),
    "C": ("", lambda w: w.capitalize().swapcase()),
    "T": ("N", _toggle),
    "E": ("", lambda w: _title(w, b" ")),
    "e": ("X", _title),
    "3": ("NX", _toggle_after),
    "r": ("", lambda w: w[::-1]),
    "d": ("", lambda w: w + w),
    "f": ("", lambda w: w + w[::-1]),
    "p": ("N", lambda w, n: w * (n + 1)),
    "q": ("", lambda w: bytes(byte for byte in w for _ in "12")),
    "{": ("", lambda w: w[1:] + w[:1]),
    "}": ("", lambda w: w[-1:] + w[:-1]),
    "$": ("X", lambda w, x: w + x),
    "^": ("X", lambda w, x: x + w),
    "[": ("", lambda w: w[1:]),
    "]": ("", lambda w: w[:-1]),
    "D": ("N", lambda w, n: w[:n] + w[n + 1 :]),
    "'": ("N", lambda w, n: w[:n]),
    "x": ("NN", lambda w, n, m: w[n : n + m] if n < len(w) and n + m <= len(w) else w),
    "O": ("NN", lambda w, n, m: w[:n] + w[n + m :] if n + m <= len(w) else w),
    "i": ("NX", lambda w, n, x: w[:n] + x + w[n:] if n <= len(w) else w),
    "o": ("NX", lambda w, n, x: _put(w, n, x[0]) if n < len(w) else w),
    "s": ("XX", bytes.replace),
    "@": ("X", lambda w, x: w.replace(x, b"")),
    "z": ("N", lambda w, n: w[:1] * n + w),
    "Z": ("N", lambda w, n: w + w[-1:] * n),
    "y": ("N", lambda w, n: w[:n] + w if n <= len(w) else w),
    "Y": ("N", lambda w, n: w + w[len(w) - n :] if n <= len(w) else w),
    "k": ("", lambda w: _swap(w, 0, 1)),
    "K": ("", lambda w: _swap(w, len(w) - 1, len(w) - 2)),
    "*": ("NN", _swap),
    "L": ("N", _at(lambda byte: byte << 1)),
    "R": ("N", _at(lambda byte: byte >> 1)),
    "+": ("N", _at(lambda byte: byte + 1)),
    "-": ("N", _at(lambda byte: byte - 1)),
    ".": ("N", lambda w, n: _put(w, n, w[n + 1]) if n + 1 < len(w) else w),
    ",": ("N", lambda w, n: _put(w, n, w[n - 1]) if 0 < n < len(w) else w),
}

CLASSES = {"l": string.ascii_lowercase, "u": string.ascii_uppercase, "d": string.digits, "s": " " + string.punctuation}
CLASSES |= {"h": "0123456789abcdef", "H": "0123456789ABCDEF", "?": "?"}
KEYS = "`~ 1! 2@ 3# 4$ 5% 6^ 7& 8* 9( 0) -_ =+ [{ ]} \\| ;: '\" ,< .> /?".split()  # noqa: SIM905
SHIFT = bytes.maketrans("".join(KEYS).encode(), "".join(key[::-1] for key in KEYS).encode())


def _insert_every(w, n, x):
    return b"".join(bytes([byte]) + x * (i % n == 0) for i, byte in enumerate(w, 1)) if n else w


RARE = {
    "S": ("", lambda w: w.swapcase().translate(SHIFT)),
    "B": ("NX", lambda w, n, x: _put(w, n, w[n] + x[0]) if n < len(w) else w),
    "h": ("", lambda w: w.hex().encode()),
    "H": ("", lambda w: w.hex().upper().encode()),
    "v": ("NX", _insert_every),
    "~s": ("CX", lambda w, c, x: bytes(x[0] if chr(byte) in CLASSES[c] else byte for byte in w)),
    "~@": ("C", lambda w, c: w.translate(None, CLASSES[c].encode())),
    "~e": ("C", lambda w, c: _title(w, CLASSES[c].encode())),
}
ALL = FUNCTIONS | RARE


def apply(word, rule):
    for letter, arguments in rule:
        result = ALL[letter][1](word, *arguments)
        word = word if len(result) > max(len(word), 255) else result
    return word


def text(rule):
    def spelled(argument):
        if isinstance(argument, int):
            return POSITIONS[argument].encode()
        if isinstance(argument, str):
            return b"?" + argument.encode()
        return argument if argument.isalnum() or len(argument) > 1 else b"\\x%02x" % argument[0]

    return b" ".join(letter.encode() + b"".join(map(spelled, arguments)) for letter, arguments in rule)


def random_rules(random, count, alphabet, functions=FUNCTIONS):
    def argument(kind):
        if kind == "N":
            return random.randrange(random.choice((3, 9, 36)))
        return random.choice(list(CLASSES)) if kind == "C" else bytes([random.choice(alphabet)])

    def function():
        letter = random.choice(list(functions))
        if letter in "$^" and random.random() < 0.2:
            return letter, [random.choice("é€😀").encode()]
        return letter, list(map(argument, ALL[letter][0]))

    return [[function() for _ in range(random.randint(1, 5))] for _ in range(count)]


def random_words(random, lengths, alphabet):
    return [bytes(random.choices(alphabet, k=length)) for length in lengths]
