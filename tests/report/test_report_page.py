"""The HTML report, in headless Chromium."""

import io
import re
import shutil
import unicodedata
from pathlib import Path

import pypdf
import pytest
from audited import HOSTILE, SHA512CRYPT, assess, coverage, crowd, entry
from chromium import Chromium

from keysift.auditing import report
from keysift.auditing.report.wording import visible
from keysift.events import Skipped

NAMES = "#rows th > bdi"


@pytest.fixture(scope="module")
def browser(request, tmp_path_factory):
    if not (program := shutil.which("chromium")):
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


def matches(browser):
    found = re.search(r" of ([\d,]+)", browser.texts("#shown")[0])
    return int(found[1].replace(",", "")) if found else 0


@pytest.mark.parametrize("script", [True, False])
def test_hostile_text_stays_text_and_nothing_is_fetched(browser, script):
    Path("admins").write_text("*\n<img src=x>\n")
    report.write(assess([entry(name + "!", "x") for name in HOSTILE]), "old.json")
    entries = [entry(name, HOSTILE[1], True, file=name) for name in HOSTILE]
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


def test_every_number_leads_to_as_many_rows(browser):
    browser.open(full_page())
    pairs = browser.value(
        """[...document.querySelectorAll('.counts a, #changes a, .tile, .more')].map(link => {
            link.click();
            return [link.textContent, document.getElementById('shown').textContent];
        })"""
    )
    pairs = [(said, shown) for said, shown in pairs if "minimum" not in said]
    assert len(pairs) > 25
    for said, shown in pairs:
        count = re.search(r"\d+", said)[0]
        assert re.match(rf"Rows 1 to \d+ of {count}\b" if int(count) else "No row", shown), said


def test_only_a_page_of_100000_accounts_is_in_the_document(browser):
    browser.open(page(crowd(100_000)))
    assert Path("audit.html").stat().st_size < 8 << 20
    for _ in range(2):
        browser.click("[data-column=name] button")
    assert browser.texts(NAMES)[:2] == ["CORP\\user99999", "CORP\\user99998"]
    browser.enter("[name=text]", "user7777")
    assert matches(browser) == 11
    assert browser.value("document.querySelectorAll('*').length") < 2000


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
