"""The HTML report, in headless Chromium."""

import csv
import io
import re
import shutil
import sys
import unicodedata
from pathlib import Path

import pypdf
import pytest
from audited import HOSTILE, SHA512CRYPT, assess, coverage, crowd, directory, entry
from chromium import Chromium

from keysift.auditing import report
from keysift.auditing.report import writer
from keysift.auditing.report.wording import visible
from keysift.events import Skipped
from keysift.inputs.accounts.profiles import Profile

NAMES = "#rows th > bdi"


@pytest.fixture(scope="module")
def browser(request, tmp_path_factory):
    if sys.platform == "win32" or not (program := shutil.which("chromium")):  # a POSIX shell starts it
        required = "chromium" in request.config.getoption("--require").split(",")
        (pytest.fail if required else pytest.skip)("chromium is not installed")
    browser = Chromium(program, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def page(entries, **options):
    report.write(assess(list(entries), **options), "audit.html")
    return "audit.html"


def full_page():
    Path("admins").write_text("user3\nuser4\nuser30\n")
    report.write(assess([*crowd(250), entry("gone", "x")]), "old.json")
    covered = (coverage(), coverage(SHA512CRYPT, 0.25))
    return page(crowd(300), privileged="admins", since="old.json", min_length=9, coverage=covered)


def directory_page(**options):
    report.write(assess([*directory(250), *(entry(f"gone{n}", "x") for n in range(14))]), "old.json")
    return page(directory(300), since="old.json", min_length=10, max_age=365, words=["Walnut"], **options)


def view(browser):
    fields = browser.value("[...new FormData(document.forms[0])]")
    return fields, browser.texts("#shown"), browser.texts("[aria-sort]"), browser.texts(NAMES)


def matches(browser):
    found = re.search(r" of ([\d,]+)", browser.texts("#shown")[0])
    return int(found[1].replace(",", "")) if found else 0


@pytest.mark.parametrize("script", [True, False])
def test_hostile_text_stays_text_and_nothing_is_fetched(browser, script):
    Path("admins").write_text("*\n<img src=x>\n")
    report.write(assess([entry(name + "!", "x") for name in HOSTILE]), "old.json")
    profiles = {name: Profile(name, name, name, manager=name, groups=(name,)) for name in HOSTILE}
    entries = [entry(name, HOSTILE[1], True, file=name, profile=profiles[name]) for name in HOSTILE]
    options = {"notes": tuple(HOSTILE), "devices": tuple(HOSTILE), "skipped": [Skipped(n, 1, n) for n in HOSTILE]}
    browser.open(page(entries, reveal=True, privileged="admins", since="old.json", **options), script=script)
    assert sorted(browser.texts(NAMES)) == sorted(map(visible, HOSTILE))
    assert set(browser.texts("#rows .secret bdi")) >= {HOSTILE[1]}
    assert browser.value("[window.owned, document.scripts.length, document.images.length]") == [None, 2, 0]
    assert (browser.requests, browser.complaints) == ([Path("audit.html").resolve().as_uri()], [])


def test_the_policy_stops_any_other_script(browser):
    text = Path(page(crowd(3))).read_text()
    Path("audit.html").write_text(text.replace("<main>", "<main><script>window.owned = 1</script><img src='x.png'>"))
    browser.open("audit.html")
    assert browser.value("window.owned") is None
    assert sum("Content Security Policy" in str(complaint) for complaint in browser.complaints) == 2


def test_sorting(browser):
    times = {"b10": 5, "b9": 40, "Ada": None, "émile": 0.5, "Zed": None}
    browser.open(
        page(entry(name, name + "?", True, seconds=at) if at else entry(name, name) for name, at in times.items())
    )
    orders = []
    for column in ("name", "name", "name", "seconds", "seconds"):
        browser.click(f"[data-column={column}] button")
        orders.append(" ".join(browser.texts(NAMES)))
    assert orders == [
        "Ada b9 b10 émile Zed",
        "Zed émile b10 b9 Ada",
        "b10 b9 émile Ada Zed",
        "émile b10 b9 Ada Zed",
        "b9 b10 émile Ada Zed",
    ]
    assert browser.texts("[aria-sort=descending]") == ["Fell after"]


def test_filtering_and_paging(browser):
    browser.open(full_page())
    browser.enter("[name=finding]", "cracked")
    browser.enter("[name=states]", "disabled")
    assert matches(browser) == 10
    browser.enter("[name=text]", "NTLM User3")
    assert browser.texts(NAMES) == ["CORP\\user30"]
    browser.enter("[name=text]", "nobody")
    assert browser.texts(NAMES) == [] and "No row matches" in browser.texts("#shown")[0]
    browser.click("[type=reset]")
    browser.click("#next")
    assert browser.texts("#shown") == ["Rows 26 to 50 of 300"]
    browser.enter("#page-size", "500")
    assert len(browser.texts(NAMES)) == 300 and browser.value("document.getElementById('next').disabled")
    assert browser.complaints == []


@pytest.mark.parametrize("make", [full_page, directory_page])
def test_every_number_leads_to_as_many_rows(browser, make):
    browser.open(make())
    pairs = browser.value(
        """[...document.querySelectorAll('.counts a, #changes a, .tile, .more, .button, #departments a')].map(link => {
            link.click();
            return [link.textContent, document.getElementById('shown').textContent];
        })"""
    )
    pairs = [(said, shown) for said, shown in pairs if "minimum" not in said]
    assert len(pairs) > 25
    for said, shown in pairs:
        count = re.search(r"\d+", said)[0]
        assert re.match(rf"Rows 1 to \d+ of {count}\b" if int(count) else "No row", shown), said


@pytest.mark.parametrize("count", [20_000, pytest.param(200_000, marks=pytest.mark.matrix)])
def test_only_a_page_of_many_accounts_is_in_the_document(browser, count):
    browser.open(page(directory(count)))
    assert Path("audit.html").stat().st_size < 130 * count + 500_000
    for _ in range(2):
        browser.click("[data-column=name] button")
    assert browser.texts(NAMES)[:2] == [f"CORP\\user{count - 1}", f"CORP\\user{count - 2}"]
    browser.enter("[name=text]", f"user{count // 100 - 1}")
    assert matches(browser) == 111
    assert browser.value("document.querySelectorAll('*').length") < 4000


def test_back_a_reload_and_a_sent_link_give_the_same_view(browser):
    browser.open(directory_page())
    whole = view(browser)
    browser.click("#actions .button")
    browser.enter("[name=department]", "Sales")
    browser.click("[data-column=name] button")
    browser.click("#next")
    chosen, link = view(browser), browser.value("location.hash")
    assert "Rows 26 to 50" in chosen[1][0] and "(To reset; Sales)" in chosen[1][0]
    browser.click("#groups a")
    assert view(browser) not in (whole, chosen)
    browser.back()
    assert view(browser) == chosen
    browser.reload()
    assert view(browser) == chosen
    browser.back()
    assert view(browser) == whole and browser.value("scrollY") == 0
    shutil.copy("audit.html", "sent.html")
    browser.open("sent.html", fragment=link)
    assert view(browser) == chosen and 0 <= browser.top("#accounts") < 50 and browser.complaints == []


def test_a_search_for_a_password_stays_out_of_the_address(browser):
    browser.open(page([entry("ann", "Zqxwvj", True), entry("bob", "oak")], reveal=True))
    browser.enter("[name=text]", "zqxwvj")
    assert browser.texts(NAMES) == ["ann"] and browser.value("location.hash") == "#accounts"


def test_the_accounts_to_reset_can_be_copied_and_downloaded(browser):
    entries = [*directory(100), *(entry(name, "Zqxwvj", True) for name in HOSTILE)]
    report.write(assess(entries), "reset.csv", writer.RESET_LIST)
    browser.open(page(entries, reveal=True))
    browser.value("navigator.clipboard.writeText = async text => { window.copied = text; }")
    browser.value("URL.createObjectURL = blob => { window.saved = blob; return 'data:,'; }")
    browser.value("HTMLAnchorElement.prototype.click = () => {}")
    browser.enter("[name=finding]", "reset")
    browser.click("#copy")
    browser.click("#download")
    written = list(csv.reader(io.StringIO(Path("reset.csv").read_text("utf-8-sig"))))
    saved = browser.value("saved.text()")
    assert [row[: len(written[0])] for row in csv.reader(io.StringIO(saved))] == written and "Zqxwvj" not in saved
    assert browser.value("copied").splitlines() == [row[0] for row in written[1:]]
    assert 25 < len(written) - 1 == matches(browser) < 100


def test_a_filtered_list_is_printed_whole_and_alone(browser):
    browser.open(directory_page())
    browser.enter("[name=finding]", "cracked")
    browser.enter("[name=department]", "Sales")
    browser.value("window.print = () => {}")
    browser.click("#print")
    text = " ".join(sheet.extract_text() for sheet in pypdf.PdfReader(io.BytesIO(browser.pdf())).pages)
    assert len(re.findall(r"CORP\\user", text)) == matches(browser) > 25 and "What to do" not in text
    assert len(browser.texts(NAMES)) == 25


def test_every_removed_account_is_listed(browser):
    browser.open(directory_page())
    listed = browser.value("document.querySelector('#removed p').innerText").split()
    assert sorted(listed) == sorted(f"gone{n}" for n in range(14))


def test_known_passwords_are_not_drawn_as_cracked_at_once(browser):
    known = [entry(f"old{n}", f"oak{n}", True, known=True) for n in range(5)]
    browser.open(page([*known, entry("new", "elm", True, seconds=100), *(entry(f"u{n}", f"x{n}") for n in range(4))]))
    described = browser.value("document.querySelector('.time .plot').ariaLabel")
    assert "0% after 1 second; 0% after 10 seconds; 0% after 60 seconds; 10% after 10 minutes" in described
    assert "Not drawn: 5" in browser.texts(".time figcaption")[0]
    browser.open(page(known))
    assert browser.texts(".time") == []


def test_the_search_reads_names_as_people_type_them(browser):
    names = ["Søren", "Łukasz", "Straße", "Mu\u0308ller", "ann"]
    browser.open(page(entry(name, name, file="payroll.txt") for name in names))
    for typed, place in {"soren": 0, "SØREN": 0, "lukasz": 1, "strasse": 2, "muller": 3, "mueller": 3}.items():
        browser.enter("[name=text]", typed)
        assert browser.texts(NAMES) == [names[place]], typed
    browser.enter("[name=text]", "payroll")
    assert browser.texts(NAMES) == []


def test_cracked_has_no_history_and_next_goes_to_the_top(browser):
    browser.open(directory_page(), height=500)
    browser.enter("[name=finding]", "cracked")
    assert matches(browser) == 100
    browser.click("[data-column=name] button")
    assert "▲" in browser.value("getComputedStyle(document.querySelector('[aria-sort] button'), '::after').content")
    browser.value("document.getElementById('next').scrollIntoView()")
    browser.click("#next")
    assert browser.texts(NAMES)[0] == "CORP\\user75" and 0 < browser.top("#rows") < 200


def test_it_says_when_privilege_is_unknown(browser):
    browser.open(page(crowd(3)))
    assert "privileged is unknown" in browser.texts("#untested")[0]
    browser.open(page(directory(3)))
    assert "privileged is unknown" not in browser.texts("#untested")[0]


@pytest.mark.parametrize(("width", "height"), [(360, 640), (800, 900), (1100, 720)])
def test_what_to_do_is_on_the_first_screen_and_the_table_fits(browser, width, height):
    browser.open(directory_page(reveal=True), width, height)
    assert len(browser.texts("#actions li")) == 3
    assert max(map(browser.top, ("#headline", "#untested", "#actions li:last-child"))) < height - 50
    assert browser.value("(box => box.scrollWidth - box.clientWidth)(document.querySelector('#accounts .wide'))") == 0
    assert browser.value("document.documentElement.scrollWidth") == width


def test_dark_mode_follows_the_system_but_not_onto_paper(browser):
    browser.open(page(crowd(3)))
    papers = []
    for media, scheme in (("screen", "dark"), ("print", "dark"), ("", "light")):
        browser.call(
            "Emulation.setEmulatedMedia", media=media, features=[{"name": "prefers-color-scheme", "value": scheme}]
        )
        papers.append(browser.value("getComputedStyle(document.documentElement).backgroundColor"))
    assert papers == ["rgb(18, 23, 31)", "rgb(255, 255, 255)", "rgb(255, 255, 255)"]


def test_the_page_without_names_has_no_script_and_fits_a_phone(browser):
    report.write(assess(list(directory(300))), "totals.html", writer.ANONYMOUS_REPORT)
    browser.open("totals.html", width=340)
    assert browser.texts("#departments tbody th") == ["Sales", "Engineering", "Finance", "Customer Service"]
    assert browser.value("[document.scripts.length, document.documentElement.scrollWidth]") == [0, 340]
    assert (len(browser.requests), browser.complaints) == (1, [])


def test_it_reads_the_same_without_the_script(browser):
    browser.open(full_page())
    words = "[...document.querySelectorAll('#rows tr')].slice(0, 3).map(row => [...row.cells].map(c => c.innerText))"
    with_script = browser.value(words)
    browser.open("audit.html", script=False)
    assert browser.texts("#headline") == ["90 of 270 active accounts (33%) were cracked."]
    assert len(browser.texts(NAMES)) == 300 and browser.value(words) == with_script
    assert browser.value("document.getElementById('filters').checkVisibility()") is False


def test_a_narrow_screen_needs_no_sideways_scrolling(browser):
    for path in (full_page, lambda: page([entry("x" * 300, "y" * 200, True, file="z" * 200)], reveal=True)):
        browser.open(path(), width=340)
        assert browser.value("document.documentElement.scrollWidth") == 340


def test_controls_and_charts_have_names(browser):
    browser.open(full_page())
    nodes = [node for node in browser.call("Accessibility.getFullAXTree")["nodes"] if not node["ignored"]]
    roles = ("image", "link", "button", "combobox", "searchbox", "checkbox", "spinbutton", "region", "heading")
    named = [(node["role"]["value"], node["name"]["value"]) for node in nodes if node["role"]["value"] in roles]
    assert [role for role, name in named if not name] == []
    assert any(role == "image" and "33% after 10 minutes" in name for role, name in named)


def test_printing(browser):
    browser.open(full_page())
    sheets = (sheet.extract_text() for sheet in pypdf.PdfReader(io.BytesIO(browser.pdf())).pages)
    first, *rest = [" ".join(unicodedata.normalize("NFKC", text).split()) for text in sheets]  # fonts have ligatures
    assert "90 of 270 active accounts" in first and "Force a password change" in first
    assert 2 <= len(rest) <= 6
    assert all(
        text in " ".join(rest)
        for text in ("2 finished, 0 begun, 1 not tried", "Every short password", "Stored as", "CORP\\user30")
    )
    assert "Previous" not in rest[-1]
