"""One pass of a plain hash over the password in UTF-16, as programs for Windows and .NET often store it."""

from .nested import formula

FORMATS = [
    formula("md5-utf16", 70, "md5(utf16le(pass))", b"c28ca4f14dd5c5144e84c6773b3270f5"),
    formula("md5-utf16-pass-salt", 30, "md5(utf16le(pass) . salt)", b"83ac2d2e58b504361a11c1d88b509aae:salt"),
    formula("md5-utf16-salt-pass", 40, "md5(salt . utf16le(pass))", b"416bb1d588acfefe34e74d7de6841e8a:salt"),
    formula("sha1-utf16", 170, "sha1(utf16le(pass))", b"255112842aeaee9c2788a3e6709e8df3aa5d5ec3"),
    formula(
        "sha1-utf16-pass-salt", 130, "sha1(utf16le(pass) . salt)", b"14298e30adfad4345352d46dd83ecd8b71a4d6a1:salt"
    ),
    formula(
        "sha1-utf16-salt-pass", 140, "sha1(salt . utf16le(pass))", b"cff4d1acff780855834b426083869de60e5d0d4b:salt"
    ),
    formula(
        "sha256-utf16",
        1470,
        "sha256(utf16le(pass))",
        b"0b171ab39dddd81e229d241bbea903bf33a07058ed3016ab95b7ee3389522a12",
    ),
    formula(
        "sha256-utf16-pass-salt",
        1430,
        "sha256(utf16le(pass) . salt)",
        b"0cf101135ee88ce29ef764e70414471d923c089f199368e1b52e3e2c464371d5:salt",
    ),
    formula(
        "sha256-utf16-salt-pass",
        1440,
        "sha256(salt . utf16le(pass))",
        b"6bbc95e5b2177e08fc46a01ccd25ed109c9a420889e9eee1be3621cc5b5103e1:salt",
    ),
    formula(
        "sha384-utf16",
        10870,
        "sha384(utf16le(pass))",
        b"133dc8020b6175f2b2e2b8dddc6766eea47a057aee1d4816cd5e0448408b58d4894dd56bfec7d9beed769ac267b920cf",
    ),
    formula(
        "sha384-utf16-pass-salt",
        10830,
        "sha384(utf16le(pass) . salt)",
        b"c01040d3ab27f7d7df9b355fdd3d3c0a4fdae9e09f8589a7a1f9f6af70f3d5fab7992c475e45f955fd4697c6cd98dc12:salt",
    ),
    formula(
        "sha384-utf16-salt-pass",
        10840,
        "sha384(salt . utf16le(pass))",
        b"33e13101b40511f6c3097add2e75283f80e7a19201f9c727d0b5195e0a5bc1033059507f249b6274f8edfe61e4d1a9f9:salt",
    ),
    formula(
        "sha512-utf16",
        1770,
        "sha512(utf16le(pass))",
        b"3f13824553c99c5e969b9b4b0f4a79ad522aa4465252253785feb9cb5d95d3fe"
        b"9bf7947323e75df4e78d1f547feaf9182815e3b2a27c92584a84a33a5aca6a6e",
    ),
    formula(
        "sha512-utf16-pass-salt",
        1730,
        "sha512(utf16le(pass) . salt)",
        b"1367aab5c142c970f82004d94783e5c6d77eaaab4392de7c3722c8746f4d45ee"
        b"be4a660e4f63fc16c5f768ed4f2c85e867f74759a530e411f2c52c723b312faf:salt",
    ),
    formula(
        "sha512-utf16-salt-pass",
        1740,
        "sha512(salt . utf16le(pass))",
        b"766b01a44f1d43ca8b6c24de4bf31b2ec45504f4c81d56bf678a1c0c30f86f19"
        b"1d18decd11c9d1503fecba0fe7eb33c64231bda89dfd11d14822ea36e3c19ece:salt",
    ),
]
