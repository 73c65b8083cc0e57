"""Circuits for DES's eight S-boxes. tools/des_circuits.py writes this file.

The letters a to f are a box's inputs, and each gate's result takes the next letter, with A after z. A gate is read
from left to right, with x>y for x & ~y and x<y for ~x & y. The last four are the outputs; ~ inverts one.
"""

CIRCUITS = (
    # S1: 33 gates before the outputs
    "f|d^e g<f^d e&c^h i&f^d g|d^f j|c^k l^f^g l|c^m m&b^n j^g^c p&g^d q<j<p m|p^e r>n|k t^d&g s|m^c u|i>v s<b^w "
    "u<b^i x|v>y l^c|s A&b^q z<B>d r^b^C o<a^D u<t^v F|n^h D&b|G z<b^F H&a^I x<a^B l&b^t L&a^y ~E|E ~J|J ~K|K M&M",
    # S2: 30 gates before the outputs
    "f^e f<d^c g|d^h i^c<e g^f^d i>g^d k^g^l h>a&m n<c^k o<e|f p&b^l g<e|q j|d^r m^k<e s&b^t r&b^i u<a^v s&e&a "
    "m>c^k h<b^y x<a^z n<i|d B<b^j w<p^g m|f>j D<b^E F&u&p G<b^o C<a^H F<a^q ~w&w ~A|A ~I>x ~J&J",
    # S3: 29 gates before the outputs
    "f|e^d f^c|g h^d>e i|f^g j|i^c k&e^g l<g^j k|e^j m^e|n f>d<o p<b^k q<o<m q<j^h m^i|l s&b^t u<a^q j|f&k w|j>r "
    "x|k^l v&c|y r<b^z l^b^c l^b&B C|m&a h&b^n C>g<a r^g|v G<D^x H<a^B ~A^D E^F ~v|v I^c",
    # S4: 30 gates before the outputs
    "f<c^e g^d<e h^e^f e^d>i h<c^j i|d^f k<f|l m>c^l d^c^e o^m>h e^c&g p<i^q m>j^r n<b^s t<j<f r|m^p k^a&v u^k>w "
    "x|s&b m>h^y q<b^p v<b^m B&a^t A|C^u D&v<a x<b^r w<a^F q<c^y H&b^k A<a^I z^E ~G|G ~C|C ~J&J",
    # S5: 33 gates before the outputs
    "f&c|d e&d&g h^d|f h<e<i j^d^e k&e^g j<g^f l^m^c n&h^c o|i>d o^n<e p&b^q g&b^n r<a^s t>o<j i&c^k u<b^v w|k^q "
    "x|m^p v^q<b y^z&a o^d<b k<f<j o>x^C B>z^D y^h&l n&l^h F<b^G E<a^H n&j|z J|p&a D|q^J L|z^B A^w t&t ~I&I K^M",
    # S6: 31 gates before the outputs
    "f^e^d g|d^f f&d<c h^d&i j<c^g k|e^g g|d>l g>e^m n&e<d j<g^o p^k|i q^m|e r>d<b r&h^c t&e^g r<d^u q<b<v q&b^t "
    "w<a^x s^i>y s>k^z p&A^r i<b^n B&a^C A|h&q E^s&B o<b^k F<a^G p^b|z l&b^u I&a^J ~D&D ~H|H K&K z<y",
    # S7: 30 gates before the outputs
    "f^e g>f|d g^d|f i&g<c h>e|j k<c^g l&j<g k&m^c n^j^i k<b^o j^e|l q&c^h k&b&r s|p^q t>d<b m^c^u p&a^v s^q&a "
    "w>k^x t&f&y t^n<h A<b^r B|j<p t>f^C r<f&b E^D^v D<a^F k^d^l n<b^H z<a^I w|w ~z<G B^x J&J",
    # S8: 29 gates before the outputs
    "e|d^c g|e^d f^c^g i^e h^c^j k<j^b g<b^k h^e&m n>f|g j|f^o l^p^m q&a^m r<e&b f|e>d t^e^k r<s^u t^q|i w<f^g "
    "x|m<f y<b^h v<a^z A|r<m y|r^z w&b^p C<a^D i|d|w j<d|n G<b^x F&a^H ~B|E ~r|r A|A ~I^B",
)
