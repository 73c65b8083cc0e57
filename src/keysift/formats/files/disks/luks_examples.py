"""A line for the password "keysift1" in each format of LUKS. They have two stripes, where a real slot has 4,000."""

EXAMPLES = {
    "luks-sha1": (
        b"$luks-slot$pbkdf2-sha1$sha1$sha1$aes$cbc-essiv-sha256$128$1000$98d54507ed552420fe1728048c1050da0bd5efe47e10b"
        b"a2806f6ab0910027721$9d6c141d6c3c563e72b5a49c09ea25b3c273311e6a12abc41730510cc1cb7424$128$1000$52916a2f3d022f"
        b"4dc9ca399304175bbf5547b2fcf00eeed0ab39fe8e081b6a3f$51dbad6e95d11657d7c039ff821604dfe57dd087"
    ),
    "luks-sha256": (
        b"$luks-slot$pbkdf2-sha256$sha256$sha256$aes$cbc-essiv-sha256$128$1000$96b743ba3a19ce8de9be65e6920307374c9066e"
        b"f206e38f050cdcafcf6bbda14$84e6fe3917ef08e8e62d270c70d6e9029ffc000ac5759d6e0c4bd8bf09bba162$128$1000$651e8ba7"
        b"2ae2ceb2fdc0dd4cba83f7c98186e42c6aa95e67cff6407de9099258$03dbccf7d0bd30864883a11e6be96ae61ba1a089"
    ),
    "luks-sha512": (
        b"$luks-slot$pbkdf2-sha512$sha512$sha512$aes$cbc-essiv-sha256$128$1000$0d557f6f4934b7a288f19d3edc853c17aea6ce1"
        b"0a6b05952076cc1bf1b225cb5$c8560caf2f862fff1fd2d4fd2f58b3809de9e3d9c90923e7e82a819cf84379fc$128$1000$46c3d3b2"
        b"55f5d769b148b058102c8c3dbf7800473f92e559223178b47e3775f4$ba97a6ad8e8ef4c00e388b819f35a6717fb11ea0"
    ),
    "luks-ripemd160": (
        b"$luks-slot$pbkdf2-ripemd160$ripemd160$ripemd160$aes$cbc-essiv-sha256$128$1000$0fbfd831240dda6133c7643acc6687"
        b"1984fab10af5675a43b9cdc65507bde5e4$8acd14aaf75a7c27c1573e624ddb1e51e750012c430eeb31f7f9ba96e5ccd535$128$1000"
        b"$e920ed7142a6b2ee9152cf3da923288e13093322911bcc46e2c69d1815bd844e$100d9ebcea8d69c58c32422601c71f4e1c4968d1"
    ),
    "luks-mixed": (
        b"$luks-slot$pbkdf2-sha256$sha256$sha512$aes$cbc-essiv-sha256$128$1000$275a630463db14b11f75b73039d992188361d47"
        b"a5b38ba1388d572b7ddbc9187$7ead820fdc1fd091018d31382e16dd68e05bfbe5f48bf5d5519cd488fc1c128e$128$1000$984e6ea7"
        b"a7bca27b1210af79d40e2825c0682eff12274e344c00dd8eb83a14a4$98822f735afab270177364d39303fedb2ed4895f"
    ),
    "luks-argon2": (
        b"$luks-slot$argon2id$sha256$sha256$aes$cbc-essiv-sha256$128$m=256,t=2,p=1$2871858560f7f994b42b4986165cfec5f71"
        b"036a6b0edce78fc528c2c47efd7a5$ba70db5a94d310d94303bb047a58afbab8a239dcfe4c94d8cd260acd27238734$128$1000$c364"
        b"0177b38e14cb7f3db96abb57ecf557de9f04ff315954d88ca4367c945a02$828ad93db61a32b97badc45ec850e34124a9570a"
    ),
    "luks-argon2-mixed": (
        b"$luks-slot$argon2i$sha256$sha1$aes$cbc-essiv-sha256$128$m=256,t=2,p=1$b7acf2f12e54607f5cade165377982bc6f6d52"
        b"d3f394815d512db735e5f3b9bc$04231827e0b71248ce85dbe5a34c03caa477996b43098ee202dbe9dab2bb3db4$128$1000$d26e124"
        b"82c5b2d542ca864e535adabc4519a7c65491b4936e88f9543df63324b$54be276d4000e7236ff80a34ab0feb872733ce0f"
    ),
}
