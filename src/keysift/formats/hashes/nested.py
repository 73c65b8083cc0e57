"""Formulas in which one fast hash takes the digest of another, or the salt stands twice.

A name follows its formula from left to right. A part such as `md5pass` is a call that ends after the password.
"""

from __future__ import annotations

from ..definition import Format
from ..recipes import recipe_format


def formula(name: str, mode: int, recipe: str, example: bytes, aliases: tuple[int, ...] = ()) -> Format:
    """Return a format that is known by its recipe alone, and whose hashes are `digest` or `digest:salt`."""
    return recipe_format(recipe, name=name, title=recipe, mode=mode, aliases=aliases, example=example)


FORMATS = [
    formula("md5-md5", 2600, "md5(md5(pass))", b"7ce92b0ec893d1e1d397f02b11cf675b"),
    formula("md5-md5-pass-salt", 2630, "md5(md5(pass . salt))", b"add8e869a59a730b6edf05f64cb977ff:salt"),
    formula("md5-md5-md5", 3500, "md5(md5(md5(pass)))", b"e8cfe02063f3179f215c27a5432f20ab"),
    formula("md5-md5md5pass-salt", 3610, "md5(md5(md5(pass)) . salt)", b"c1b76ad0ef64bedf347efe49b724d2ad:salt"),
    formula("md5-salt-md5pass", 3710, "md5(salt . md5(pass))", b"90fabec09368b21a6c9f94495334c55d:salt"),
    formula("md5-salt-pass-salt", 3800, "md5(salt . pass . salt)", b"e99c100ffd772a09e3055b849df4b346:salt"),
    formula("md5-md5pass-md5salt", 3910, "md5(md5(pass) . md5(salt))", b"b6c5d1b7c97c17a3921b07bd4e69b425:salt"),
    formula("md5-salt-md5-salt-pass", 4010, "md5(salt . md5(salt . pass))", b"0a1fc24a507cd602aca9563c7d1a9935:salt"),
    formula("md5-salt-md5-pass-salt", 4110, "md5(salt . md5(pass . salt))", b"5f38c4a396c7bf37bdf82363c1ecb948:salt"),
    formula("md5-upper-md5", 4300, "md5(md5_uc(pass))", b"2a4b34ed60d6752ba9990bb896bf5751"),
    formula("md5-sha1", 4400, "md5(sha1(pass))", b"239327488a7c958762388bab3ea883e7"),
    formula("md5-sha1pass-salt", 4410, "md5(sha1(pass) . salt)", b"f261650187c789389c0de15aacddc28d:salt"),
    formula("md5-sha1-pass-salt", 4420, "md5(sha1(pass . salt))", b"7703aa7aa47831afca873759d39d7c07:salt"),
    formula("md5-sha1-salt-pass", 4430, "md5(sha1(salt . pass))", b"78119457a799b0f4521d6fbc6d4621ac:salt"),
    formula(
        "md5-sha1pass-md5pass-sha1pass",
        20900,
        "md5(sha1(pass) . md5(pass) . sha1(pass))",
        b"32462c618ad1705d742911e793c63291",
    ),
    formula("md5-sha1salt-md5pass", 21200, "md5(sha1(salt) . md5(pass))", b"546d46e47fa4b6b6d240530051a11afa:salt"),
    formula(
        "md5-salt-sha1-salt-pass", 21300, "md5(salt . sha1(salt . pass))", b"54b7048af8380d68eb76989f02e60399:salt"
    ),
    formula(
        "md5-md5salt-md5md5pass", 30500, "md5(md5(salt) . md5(md5(pass)))", b"223c5c266615678ab4ea48a1d6c4c2a0:salt"
    ),
    formula("md5-sha1-md5", 32800, "md5(sha1(md5(pass)))", b"3e016617f9d71a605bbdd6b10e9e08fd"),
    formula("md5-salt-md5pass-salt", 33100, "md5(salt . md5(pass) . salt)", b"dbc4e35e4d91953c792f02940127b129:salt"),
    formula("sha1-sha1", 4500, "sha1(sha1(pass))", b"f5dc77799f53b1996399367198fe464db853fab3"),
    formula("sha1-sha1pass-salt", 4510, "sha1(sha1(pass) . salt)", b"dfaac70eefd2f8fd9ba1b5e5248630be05ef7532:salt"),
    formula(
        "sha1-salt-sha1pass",
        4520,
        "sha1(salt . sha1(pass))",
        b"0a67e6efd6f560a1b9f261022c03ec4daaddb831:salt",
        aliases=(4522,),
    ),
    formula("sha1-md5", 4700, "sha1(md5(pass))", b"c46124fbb4c54abe42c3c5335a550066368d32b4"),
    formula("sha1-md5pass-salt", 4710, "sha1(md5(pass) . salt)", b"d58a820811488ba5a263ce9546df09464de378cb:salt"),
    formula("sha1-salt-pass-salt", 4900, "sha1(salt . pass . salt)", b"340cd494dfb374b4d73903ded15708f45b1290a8:salt"),
    formula(
        "sha1-sha1-salt-pass-salt",
        5000,
        "sha1(sha1(salt . pass . salt))",
        b"dd2f9e904027afd72a58cd436d5e2a902c3eb82f:salt",
    ),
    formula("sha1-md5-md5", 18500, "sha1(md5(md5(pass)))", b"e501627e6d7f7523c6340479e49774fcfe86a0e7"),
    formula("sha1-md5-pass-salt", 21100, "sha1(md5(pass . salt))", b"43656b48de8f4d7724685af716c1732045b233a5:salt"),
    formula(
        "sha1-salt-sha1-pass-salt",
        24300,
        "sha1(salt . sha1(pass . salt))",
        b"ed812d10f6cb1d0d5e0a6374ab3c6c0f24e0e1ee:salt",
    ),
    formula(
        "sha224-sha224", 34400, "sha224(sha224(pass))", b"2adf521b50f19f1deefe328d3dc922519fc2c7476ec5053273a8278e"
    ),
    formula("sha224-sha1", 34500, "sha224(sha1(pass))", b"deea0944f139a9a8357bc3a22b3d5f385b348f2e022da888620f724b"),
    formula(
        "sha256-sha256pass-salt",
        20710,
        "sha256(sha256(pass) . salt)",
        b"240ac565f100f3cb06b733eea7de82c8f7db61bd2edf708b08fcf768c08d962f:salt",
    ),
    formula(
        "sha256-salt-sha256pass",
        20720,
        "sha256(salt . sha256(pass))",
        b"f318cbf8373d55d24f56f24bbed4980f9870a397e97680b719ce8c639dfa9e43:salt",
    ),
    formula(
        "sha256-sha256-pass-salt",
        20730,
        "sha256(sha256(pass . salt))",
        b"4379dde058ccaf9317661f0d058ad8d6deddcae1edd9e624553066f85ef0a385:salt",
    ),
    formula(
        "sha256-md5", 20800, "sha256(md5(pass))", b"e2ca490afaff22c7e865db0d14333823c45b28f1fbce69bb44ab2c28bf4eda8f"
    ),
    formula(
        "sha256-sha256bin",
        21400,
        "sha256(sha256_bin(pass))",
        b"ca42a15644cdd53fbed02f24a636a5e4de99c75e567af5deef51fa59dc8ad268",
    ),
    formula(
        "sha256-salt-sha256binpass",
        21420,
        "sha256(salt . sha256_bin(pass))",
        b"fed4fc455ef3054c96fe67e0c01da194458fb29d94924e2cff1dfb4958e861a4:salt",
    ),
    formula(
        "sha256-salt-pass-salt",
        22300,
        "sha256(salt . pass . salt)",
        b"fdb98cd01948313b0921d5f0f22c151e883ee780f08d70be3cdf532866031751:salt",
    ),
    formula(
        "sha512-sha512bin",
        21000,
        "sha512(sha512_bin(pass))",
        b"611da2ce15ed766d7f7c1ead37e245d28c94388b7a16072d55ff82da173d53c5"
        b"91f088b8e46f5ab5864828c434f021839301d1f309646d1c07268c7989409126",
    ),
    formula(
        "sha512-sha512pass-salt",
        32410,
        "sha512(sha512(pass) . salt)",
        b"0a1a0e2460ac6ac90b64c1d12570f370831ca87eab90882211097c449033c3f1"
        b"8383e7a2dc0ab9264f111dd54079bf19de15ebb92d80c1e4d80f9b1310ee6b63:salt",
    ),
    formula(
        "sha512-sha512binpass-salt",
        32420,
        "sha512(sha512_bin(pass) . salt)",
        b"db7b67637e94e82b8a6372dbd601f39ab7f6dddebbe76552cca232087a6e5e40"
        b"d6a01346971b4dcd527ed3f770a3261b771488398fe2392d6c577efbc8985a93:salt",
    ),
]
