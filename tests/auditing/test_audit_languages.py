"""An audit's other languages: their obvious passwords come early, and the right ones are chosen and reported."""

import json
from pathlib import Path

import pytest
from auditing_support import STRONG, YEAR, Run, pwdump
from running import command, write

import keysift
from keysift.auditing.hash_groups import hash_groups_of
from keysift.auditing.plan.cracked_passwords import CrackedPasswords
from keysift.auditing.plan.inputs import PlanInputs
from keysift.auditing.plan.languages import evidence, spelling
from keysift.auditing.plan.languages.catalogue import LANGUAGES, languages_of, parse_languages
from keysift.auditing.plan.languages.steps import LanguageSteps
from keysift.auditing.plan.step import Tiers
from keysift.auditing.plan.steps import Plan
from keysift.auditing.scheduling.forecast import play_through
from keysift.auditing.scheduling.policy import TaskGroup
from keysift.auditing.scheduling.tasks import Task
from keysift.errors import InputError
from keysift.events import Notice
from keysift.job import Job
from keysift.jobs.targets import Targets

# Model-written, as the audit's short lists are. Y is this year.
OBVIOUS = {
    "de": "FrühlingY! FruehlingY Herbst2019 MärzY GutenMorgen1 Jürgen1975 schatzi12 qwertzuiopü Kennwort1! Straße7",
    "es": "OtoñoY veranoY EneroY! Hola1234 buenosdias Alejandro85 tequiero123 asdfghjklñ Contraseña1 Ángel2001",
    "fr": "ÉtéY eteY! FévrierY Bonjour123 Jetaime75 Françoise1962 Élodie92 azertyuiop &é\"'(- Motdepasse1",
    "it": "AutunnoY PrimaveraY! MaggioY Buongiorno1 ciao1234 Giuseppe1970 amoremio88 qwertyuiopè Cambiami1 Città12",
    "nl": "ZomerY LenteY! MaartY Goedemorgen1 Welkom01 Jeroen1984 schatje12 qwertyuiop Wachtwoord123 IJsje12",
    "pl": "JesieńY wiosnaY PaździernikY Cześć123 dziendobry1 Łukasz1990 Kasia123 kochamcie1 zaq1@WSX Hasło123!",
    "pt": "VerãoY verao@Y MarçoY Olá123 Bomdia1 João1988 euteamo10 asdfghjklç Senha@123 Coração22",
    "ru": "ЛетоY KtnjY osenY ЯнварьY Привет123 Наташа1985 sergej77 йцукенгшщзхъ Gfhjkm1 >kbz1990",
    "tr": "KışY İlkbaharY SubatY Merhaba123 günaydın1 İbrahim34 Ayşe1990 qwertyuıopğü Şifre123 fenerbahce1907",
    "zh": "XiatianY chuntianY yiyueY Nihao123 woaini1314 zhangwei1988 Wangfang88 qwertyuiop mima123456 baobei520",
}
SLOW_CORES, SECONDS = 1e8, 8  # guesses a second, and the time that is left after compiling


def steps_in(*codes, encoding=None):
    inputs = PlanInputs([], [], None, [], encoding_to=encoding, languages=codes)
    return LanguageSteps(inputs, Tiers(YEAR, inputs), YEAR, CrackedPasswords([], []), print).first([], [])


def words_of(step):
    return [word for chunk in step.source.chunks() for word in chunk]


def tries(step, password):
    """Tell whether a step has the password, by making the candidates of the words that it may begin with."""
    for window in step.attack.windows(0):
        for item, word in enumerate(words_of(step)):
            if password.lower().startswith(word.lower()) and len(password) - len(word) <= 6:
                pieces = window.candidates(range(item, item + 1), range(window.steps))
                if any(password in list(piece) for piece in pieces):
                    return True
    return False


def reached(code):
    """Return the steps of a language that a short audit of NT hashes finishes, the smallest first."""
    write("dump", [pwdump(f"user{number}", f"{STRONG}{number}") for number in range(10)])
    (hash_group,) = hash_groups_of(Targets(Job("dump", use_potfile=False), print))
    inputs = PlanInputs([], [], None, [], languages=(code,))
    steps = Plan([], inputs, CrackedPasswords([], [hash_group]), YEAR).steps(hash_group)
    group = TaskGroup(hash_group, [Task(step, hash_group) for step in steps])
    group.usual_speed = SLOW_CORES
    (coverage,) = play_through([group], SECONDS)
    sizes = {step.step: step.candidates for step in coverage.steps if step.share == 1 and languages_of([step.step])}
    return sorted((step for step in steps if step.key in sizes), key=lambda step: sizes[step.key])


@pytest.mark.parametrize("code", LANGUAGES)
def test_obvious_passwords_come_within_a_short_audit(code):
    steps, passwords = reached(code), OBVIOUS[code].replace("Y", str(YEAR)).split()
    assert [each for each in passwords if not any(tries(step, each.encode()) for step in steps)] == []


def test_a_slow_hash_meets_the_most_obvious_ones_first():
    first = words_of(steps_in("de")[0])[:100]
    assert {f"Sommer{YEAR}", f"Fruehling{YEAR}!", "Passwort1", "hallo123", "qwertz"} <= set(map(bytes.decode, first))


@pytest.mark.parametrize(
    ("code", "word", "spellings"),
    [
        ("de", "größe", "groesse größe GRÖSSE grosse"),
        ("fr", "été", "ete été Été ÉTÉ"),
        ("tr", "izmir", "izmir İzmir"),
        ("tr", "ışık", "isik ışık Işık IŞIK"),
        ("ru", "хлеб", "khleb [kt, {kt, хлеб Хлеб ХЛЕБ hleb xleb"),
        ("zh", "朋友", "pengyou PengYou"),
    ],
)
def test_spellings(code, word, spellings):
    assert spelling.for_rules([word], LANGUAGES[code]) == spellings.split()


def test_words_that_the_encoding_lacks_are_left_out():
    words = words_of(steps_in("tr", encoding="latin-1")[1])
    assert "günaydin".encode("latin-1") not in words and b"?ifre" not in words
    assert {b"sifre", "güz".encode("latin-1")} <= set(words)


@pytest.mark.parametrize(
    ("accounts", "codes"),
    [
        ("john.smith mary.jones ACME\\dwilson svc_backup administrator guest maria.garcia", ""),
        ("user1 user2 user3", ""),
        ("", ""),
        ("juergen.schaefer ACME\\uwe.krause jschulze administrator guest", "de"),
        ("info@example.fr sales@example.fr root", "fr"),
        ("иванов petr.smirnov admin", "ru"),
        ("zhangwei wangfang liuyang admin", "zh"),
        ("mehmet.yilmaz ayşe.demir krzysztof.kowalski agnieszka.nowak", "pl tr"),
    ],
)
def test_names_suggest_languages(accounts, codes):
    assert evidence.from_names(accounts.split()) == codes.split()


def test_a_stray_find_among_many_suggests_no_language():
    tally = evidence.FindsTally(5000, "utf-8")
    assert not any(tally.add(each) for each in [b"Winter2020", b"", b"\xff\xfe", b"123456", b"Passwort1"] * 4)
    assert tally.add(b"Herbst24!") == ["de"]


def test_a_find_brings_its_language_which_a_restore_takes_up():
    passwords = {"u1": "Wachtwoord1", "u2": "Appeltaart12", "u3": STRONG}
    write("dump", (pwdump(*each) for each in passwords.items()))
    first = Run("dump", session=Path("state"), potfile="pot", until=lambda found: len(found) == 2)
    assert languages_of([first.entries["u2"].crack.step]) == ("nl",)
    assert any("Dutch" in event.text for event in first.events if isinstance(event, Notice))
    again = Run.restore(Path("state"), until=lambda found: True)
    before, after = ({key: step.share for key, step in each.steps("ntlm").items()} for each in (first, again))
    assert before.keys() == after.keys() and all(after[key] >= before[key] for key in before)


def test_the_option_is_kept_by_a_restore_and_the_report_names_what_was_begun():
    write("dump", [pwdump("juergen.schaefer", "Ağustos1")])
    state = ["--restore-file-path", "state", "--report", "report.json"]
    command("audit", "dump", "--language", "TR", "--backend", "cpu", *state, status=0)
    assert json.loads(Path("state").read_bytes())["request"]["languages"] == ["tr"]
    command("audit", "--restore", "--language", "turkish", *state, status=0)
    (tried,) = json.loads(Path("report.json").read_bytes())["tried"]
    assert languages_of(step["step"] for step in tried["steps"]) == ("tr",)
    assert tried["languages"] == list(languages_of(step["step"] for step in tried["steps"] if step["share"]))
    assert "--language can't change" in command("audit", "--restore", "--language", "de", *state).errors


def test_english_alone_adds_no_step():
    assert steps_in("en") == []


def test_codes_and_refusals():
    assert parse_languages(["DE", "pt-BR, pinyin", "de_AT"]) == ("de", "pt", "zh")
    assert "no words in the language 'xx'; it has en, de" in command("audit", "dump", "--language", "xx").errors
    assert (
        "--language has no effect with --no-guess" in command("audit", "dump", "--language", "de", "--no-guess").errors
    )
    lines = [pwdump("ann", "Herbst1")]
    assert keysift.audit(lines, languages="de", potfile=False, backend="cpu").summary.cracked == 1
    with pytest.raises(InputError, match="no effect with no_guess"):
        keysift.audit(lines, languages=["de"], no_guess=True)
    with pytest.raises(TypeError, match="languages must be"):
        keysift.audit(lines, languages=[1])
