"""One pass of RIPEMD-160, SHA-3, Keccak or BLAKE2. A bare digest is tried as these only on request."""

import functools

from ...primitives.blake2 import blake2b256, blake2b512, blake2s256
from ...primitives.keccak import keccak224, keccak256, keccak384, keccak512, sha3_224, sha3_256, sha3_384, sha3_512
from ...primitives.ripemd import ripemd160
from .raw import plain

_rare = functools.partial(plain, by_default=False)

FORMATS = [
    _rare(ripemd160, 6000, b"f861fa53ece8286c9c2f444fdd76fa928edbf203"),
    _rare(sha3_224, 17300, b"2f079a9d05744869359f2c4c408b706bebaa8dc7ada786b88cf2bd65"),
    _rare(sha3_256, 17400, b"1959369e9b8bb6dc24306a9a4d56575fa7f7a6b4631f305934c4db5403cf10a2"),
    _rare(
        sha3_384,
        17500,
        b"b93aea42efbac14fbf0c5913aef34103302f2509ddbb2412c85b4bcc9e91a2f9323e589b2fce6ee1d31f2726ccc7d668",
    ),
    _rare(
        sha3_512,
        17600,
        b"bef1ebb4ab6b229727286ac449f3edf8e8bbb43e840c11837e1ae28fb0897251"
        b"f9ec9cde321804beea80ed45a5b6848df13d4c6c24695e1ece3021caa500235c",
    ),
    _rare(keccak224, 17700, b"3df3700291fcdff18626d26c16ac38f5b4fedc98d95754114dc36d6b"),
    _rare(keccak256, 17800, b"f238e0d8a13a194a90af380aa8399b41064500a8e3cca9938644889fe1a60c49"),
    _rare(
        keccak384,
        17900,
        b"4e7d528c74476f0cc226f408f0ff8dc619bde087485ad9d42195491c9c19b74e48917317c98e7d04a3a1cc2e2f5a7319",
    ),
    _rare(
        keccak512,
        18000,
        b"e0c3b64660461604560001bfb39f63efa7d4e7e95d60f08d1e34f1393bc92d58"
        b"0af016dc7c6171ad596eb0c334eed7d55987800a688b9ca27cda18fe2aac9f50",
    ),
    _rare(
        blake2b512,
        600,
        b"7f0ce8274b09c202048d41acfe34d458ee45980d8df60b957d7227a57d6eddf7"
        b"128f2d010f5c9366c422af6013ce12f4749b3cf4a2cde6ac0980fb6afa31407f",
    ),
    _rare(
        blake2b512,
        610,
        b"90b32a4feacd8d73e8257a02cd2bdfe330542e218a19c54b6f4a45a73d1075e7"
        b"6d7650b95c3cc4ccf7347e9b03a5d4766fd152497029e17a8e4e9af0865423b8:salt",
        "pass-salt",
    ),
    _rare(
        blake2b512,
        620,
        b"d718492256d6593ba781f1b197a51fb30c5da102c15518973222a0cd8ec5e275"
        b"e7b24b2780f02f5f8f87a74d7dee23dff4924c322fa2412dfac43a358d69f856:salt",
        "salt-pass",
    ),
    _rare(blake2b256, 34800, b"64b879f48892f23bd98c44af864870ed268bde1fe2ffd9e80b7ca26a310e63d8"),
    _rare(blake2s256, 31000, b"96ac82e11d7000acaeb19751727e4faba7cacc76991adb68e4bae01a1311a274"),
]
