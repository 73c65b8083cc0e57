"""One HMAC, whose key is the password and whose message is the salt, or the other way round."""

from .nested import formula

FORMATS = [
    formula("hmac-md5-key-pass", 50, "hmac_md5(pass, salt)", b"880db2ac9ebcbdab212e2bd802d07d70:salt"),
    formula("hmac-md5-key-salt", 60, "hmac_md5(salt, pass)", b"4b7fd7cce4aeb46ecb510d7a76bada4e:salt"),
    formula("hmac-sha1-key-pass", 150, "hmac_sha1(pass, salt)", b"e78bd3bd261c8ae7b08b1ba2c0c5f6b808f4e3a3:salt"),
    formula("hmac-sha1-key-salt", 160, "hmac_sha1(salt, pass)", b"7a7ec56956407243739e297392e5e5a34fb5e99a:salt"),
    formula(
        "hmac-sha256-key-pass",
        1450,
        "hmac_sha256(pass, salt)",
        b"5fe7b0bc88287908e68845b97352a5e2fc4e0759b0f0732a1eab0e1b77483b52:salt",
    ),
    formula(
        "hmac-sha256-key-salt",
        1460,
        "hmac_sha256(salt, pass)",
        b"fb5ce0310a3c78497f1287ba538556b9c5545f74d785368153be85f2959fd5b1:salt",
    ),
    formula(
        "hmac-sha512-key-pass",
        1750,
        "hmac_sha512(pass, salt)",
        b"b603545ac15b8fa5da73dacb6e53bf6dee2ee1bfc97ccf8f19f26343f194966a"
        b"468f87ed32b70f8625105aa6f2764c8e951392df6b8bcff4eaf5f9181cfd6502:salt",
    ),
    formula(
        "hmac-sha512-key-salt",
        1760,
        "hmac_sha512(salt, pass)",
        b"c225586e66f9785176db6f39f27ccaab86ce68965acb3517f02b9c681fcb9edf"
        b"a542ab7c61a7c4d2935aa4b445d85d87c20b7b50eeba7ecbc43c5126736aaa8c:salt",
    ),
]
