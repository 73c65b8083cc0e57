"""Circuits for DES's eight S-boxes. tools/des_circuits.py writes this file.

The letters a to f are a box's inputs, and each gate's result takes the next letter, with A after z. A gate is read
from left to right, with x>y for x & ~y and x<y for ~x & y. The last four are the outputs; ~ inverts one.
"""

CIRCUITS = (
    # S1: 27 gates before the outputs
    "d<c f^c^d f<d^e h&d|i j&d^f k^b^i j^k^g l&b|m n>h^j o>l|g k<i|c p>b^q g^a>r g^f|s e^d^l u^i^c v&i^p w&b^o "
    "t>b|x y^a<n t<b^o q|f>u A>r|B C&j<a D^f^p D>r^m F>B<a ~s^l ~z^v ~E^C G^x",
    # S2: 24 gates before the outputs
    "e|d^c g^d^f h|f^e i|f^g i&b^e j&e^k e<d^l l<a^h j<f^h n|a^o p>j<b i>h^o r>j|a f&c|s q^i^t u<f<r v<c^b m<w<b "
    "u>o<c w>y^j q&d^z v&a^m n|k>f C^e>b ~x^n ~A^a ~u^j ~B^D",
    # S3: 28 gates before the outputs
    "f^e>d e<c^g h|d^f f|e^c i>g^j e<d|i l&e^h k^h>m f|e^d k&e^o h<f|p m<f^e m>q^r n<b^s q>d<l u<b^k v&c|j w>u^b "
    "r<c^n x|y&a k|i&b x>o>c m^a>B v|f&b l|h&D E^q<a x>w^h G<a^b ~t^z A^C ~F^v H^p",
    # S4: 18 gates before the outputs
    "e^d e^c g^b<h d^b^f i&g^j k<h<b l<i|k c^a<m i^g^n h<g^e j^c<l i>g^q m^a^r o&p^s n^a^p n&i^u s^k^h v&p^w t^l "
    "~x^l ~x^v ~t^o",
    # S5: 28 gates before the outputs
    "f|d^e f<a|g e>c<d f|c^i h>d^j k^f^c j<h<b m^h>d d^b|n l|n^o n|i&a p^e^q m>i^b h<c|s o>j<a n^g&c u|p|v l|k^d "
    "w^a^x y>n|e t^z&a r^l<A B<b^y x>n^s m^e<D x^j^A F^e&i G<v^u C^E r^j ~F^m H^D",
    # S6: 25 gates before the outputs
    "e|c^f e>d^f e<c^b h&e<i j&d^c h<g<d l<c<b k&i<m n&m<a h|g^m j^e<b p<a|q l>e^r o&h<s t^a^g u^d^e t|s^v g|f>w "
    "d|a>k y^g^b u|l&o A&y<t w^l^c C^A|o D^n^i ~x^m ~z^A B^C E^h",
    # S7: 24 gates before the outputs
    "e|c&d e^c^f h&f^d g|i^b f<c^j j|d>k e<d<h m^e^l i<e|n f&e^k p|b^h o|j&q r&q^a s>m<f t>b^r l^m^u v>a^u j^d>i "
    "f>a<x n<g>y o^z&a v^t&a z<j^A s^p^y w^A ~B^s C^h D^g",
    # S8: 26 gates before the outputs
    "e|d^c g<e^d h^f^e g<b^i j|d<f j^b^h k|g^l m|k^e j|g>b o^d^k l|g^c i|e&q m|f^r p<s<a n^t^l u>s&t v&q^m m>d^w "
    "x|f^e v^b<y r^p&a r&b^a B>r^w C&t<B x|b^f E>i^g ~z^u ~A^j C^j ~D^F",
)
