"""Keyboard layouts: which character each key gives, and what comes of typing on the wrong one."""

from __future__ import annotations

import functools
from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """The 47 keys that all layouts share, in four rows with spaces between: without Shift, and with it.

    The key to the left of 1 ends the first row, and the American backslash ends the third.
    """

    plain: str
    shifted: str

    def rows(self, *, shifted: bool = False) -> list[str]:
        """Return the rows from the digits down. They begin with the keys that an American keyboard calls 1, Q, A, Z."""
        return (self.shifted if shifted else self.plain).split()


# Windows' layouts, by country. Polish programmers' and Dutch keyboards, and those for pinyin, are American.
LAYOUTS = {
    "us": Layout(
        "1234567890-=` qwertyuiop[] asdfghjkl;'\\ zxcvbnm,./", '!@#$%^&*()_+~ QWERTYUIOP{} ASDFGHJKL:"| ZXCVBNM<>?'
    ),
    "gb": Layout(
        "1234567890-=` qwertyuiop[] asdfghjkl;'# zxcvbnm,./", '!"£$%^&*()_+¬ QWERTYUIOP{} ASDFGHJKL:@~ ZXCVBNM<>?'
    ),
    "de": Layout(
        "1234567890ß´^ qwertzuiopü+ asdfghjklöä# yxcvbnm,.-", "!\"§$%&/()=?`° QWERTZUIOPÜ* ASDFGHJKLÖÄ' YXCVBNM;:_"
    ),
    "fr": Layout(
        "&é\"'(-è_çà)=² azertyuiop^$ qsdfghjklmù* wxcvbn,;:!", "1234567890°+² AZERTYUIOP¨£ QSDFGHJKLM%µ WXCVBN?./§"
    ),
    "es": Layout(
        "1234567890'¡º qwertyuiop`+ asdfghjklñ´ç zxcvbnm,.-", '!"·$%&/()=?¿ª QWERTYUIOP^* ASDFGHJKLÑ¨Ç ZXCVBNM;:_'
    ),
    "pt": Layout(
        "1234567890'«\\ qwertyuiop+´ asdfghjklçº~ zxcvbnm,.-", '!"#$%&/()=?»| QWERTYUIOP*` ASDFGHJKLÇª^ ZXCVBNM;:_'
    ),
    "br": Layout(
        "1234567890-=' qwertyuiop´[ asdfghjklç~] zxcvbnm,.;", '!@#$%¨&*()_+" QWERTYUIOP`{ ASDFGHJKLÇ^} ZXCVBNM<>:'
    ),
    "it": Layout(
        "1234567890'ì\\ qwertyuiopè+ asdfghjklòàù zxcvbnm,.-", '!"£$%&/()=?^| QWERTYUIOPé* ASDFGHJKLç°§ ZXCVBNM;:_'
    ),
    "tr": Layout(
        '1234567890*-" qwertyuıopğü asdfghjklşi, zxcvbnmöç.', "!'^+%&/()=?_é QWERTYUIOPĞÜ ASDFGHJKLŞİ; ZXCVBNMÖÇ:"
    ),
    "tr-f": Layout(
        "1234567890/-+ fgğıodrnhpqw uieaütkmlyşx jövcçzsb.,", "!\"^$%&'()=?_* FGĞIODRNHPQW UİEAÜTKMLYŞX JÖVCÇZSB:;"
    ),
    "ru": Layout(
        "1234567890-=ё йцукенгшщзхъ фывапролджэ\\ ячсмитьбю.", '!"№;%:?*()_+Ё ЙЦУКЕНГШЩЗХЪ ФЫВАПРОЛДЖЭ/ ЯЧСМИТЬБЮ,'
    ),
    "se": Layout(
        "1234567890+´§ qwertyuiopå¨ asdfghjklöä' zxcvbnm,.-", '!"#¤%&/()=?`½ QWERTYUIOPÅ^ ASDFGHJKLÖÄ* ZXCVBNM;:_'
    ),
    "ch": Layout(
        "1234567890'^§ qwertzuiopü¨ asdfghjklöä$ yxcvbnm,.-", '+"*ç%&/()=?`° QWERTZUIOPè! ASDFGHJKLéà£ YXCVBNM;:_'
    ),
    "cz": Layout(
        "+ěščřžýáíé=´; qwertzuiopú) asdfghjklů§¨ yxcvbnm,.-", "1234567890%ˇ° QWERTZUIOP/( ASDFGHJKL\"!' YXCVBNM?:_"
    ),
    "ua": Layout(
        "1234567890-=' йцукенгшщзхї фівапролджєґ ячсмитьбю.", '!"№;%:?*()_+ʼ ЙЦУКЕНГШЩЗХЇ ФІВАПРОЛДЖЄҐ ЯЧСМИТЬБЮ,'
    ),
    "gr": Layout(
        "1234567890-=` ;ςερτυθιοπ[] ασδφγηξκλ´'\\ ζχψωβνμ,./", '!@#$%^&*()_+~ :ΣΕΡΤΥΘΙΟΠ{} ΑΣΔΦΓΗΞΚΛ¨"| ΖΧΨΩΒΝΜ<>?'
    ),
    "il": Layout(
        "1234567890-=; /'קראטוןםפ][ שדגכעיחלךף,\\ זסבהנמצתץ.", '!@#$%^&*)(_+~ QWERTYUIOP}{ ASDFGHJKL:"| ZXCVBNM><?'
    ),
    "dvorak": Layout(
        "1234567890[]` ',.pyfgcrl/= aoeuidhtns-\\ ;qjkxbmwvz", '!@#$%^&*(){}~ "<>PYFGCRL?+ AOEUIDHTNS_| :QJKXBMWVZ'
    ),
}


@functools.cache
def retyping(meant: str, active: str) -> dict[int, int]:
    """Return the table for `str.translate` that presses the keys of one layout while another is active.

    With "ru" and "us", пароль becomes gfhjkm. A dead key counts as its accent alone.
    """
    first, second = LAYOUTS[meant], LAYOUTS[active]
    return str.maketrans(first.shifted + first.plain, second.shifted + second.plain)
