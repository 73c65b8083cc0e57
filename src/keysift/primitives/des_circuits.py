"""Circuits for DES's eight S-boxes. tools/des_circuits.py writes this file.

The letters a to f are a box's inputs, and each gate's result takes the next letter, with A after z. A gate is read
from left to right, with x>y for x & ~y and x<y for ~x & y. The last four are the outputs; ~ inverts one.
"""

CIRCUITS = (
    # S1: 27 gates before the outputs
    "d<c f^c^d f<d^e h&d|i j&d^f k^b^i j^k^g l&b|m n>h^j o>l|g k<i|c p>b^q g^a>r g^f|s e^d^l u^i^c v&i^p w&b^o "
    "t>b|x y^a<n t<b^o q|f>u A>r|B C&j<a D^f^p D>r^m F>B<a ~s^l ~z^v ~E^C G^x",
    # S2: 23 gates before the outputs
    "f|c^e e^b<g f<d^c g^f^d f^c^j e&d^k b&f^l e^c^m n|m^b i&o<e h|p^g q<a^f n>b^k k>g^b t>i^a p&i<u o>k<a w^d<c "
    "x<j^w m&f<b p^m^a z^h<w r^c^B ~r^s ~v^k ~y^z ~A^C",
    # S3: 24 gates before the outputs
    "f|e^d f>e<g e^c^h i&e^f j^i&g d^b^j k&c^l g|c&m g<f^h n^f<b p<l^i n^o&q o>i^c r<b^s t^h&q u^d|n v&o<a l>b<w "
    "x^l^u r|p&y z<w^t y<x<a n<m<a k^h<B ~A^B C^q ~y^s D^l",
    # S4: 17 gates before the outputs
    "e^c g^a^e d^c&g i^g^d h>j^b i^b&g k>l^j m^a|l f^b^d j&i^f p^e>i q|c^k o>n^r n^i^s i&f^s o|l&h t^p^m t^q ~u^g "
    "~v^w ~v^t",
    # S5: 28 gates before the outputs
    "f|d^e f<a|g e>c<d f|c^i h>d^j k^f^c j<h<b m^h>d d^b|n l|n^o n|i&a p^e^q m>i^b h<c|s o>j<a n^g&c u|p|v l|k^d "
    "w^a^x y>n|e t^z&a r^l<A B<b^y x>n^s m^e<D x^j^A F^e&i G<v^u C^E r^j ~F^m H^D",
    # S6: 23 gates before the outputs
    "e<d^c g>e^d h^e^f h<e^i j&h<d j^g^k l|h^f m&c<b i|h^b n^i|o i<e^a h&b^q p&r^l e>c|m s&f|t u&d^n u>a^v w<h|o "
    "m|a^g n&k^y n^l|a A^l&y B<b^A ~w^j ~x^z s^k C^i",
    # S7: 24 gates before the outputs
    "e|c&d e^c^f h&f^d g|i^b f<c^j j|d>k e<d<h m^e^l i<e|n f&e^k p|b^h o|j&q r&q^a s>m<f t>b^r l^m^u v>a^u j^d>i "
    "f>a<x n<g>y o^z&a v^t&a z<j^A s^p^y w^A ~B^s C^h D^g",
    # S8: 20 gates before the outputs
    "d>b<e g^d^c h>e^d h>b^f i^j<f k|j^e l<a>b k^i&m n^k^h o&a&l p^j^n i^b^q r>f^a s>l^o t&d^l r<f^a u|g<v f<w<t "
    "x<v^r o^b^w ~t^r ~r|r y^l ~z^a",
)
