import json
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zenith_tui.errors import ZenithError
from zenith_tui.vault.bases import limits
from zenith_tui.vault.bases.base_files import File, FileSet, FileStat
from zenith_tui.vault.bases.cells import to_cell
from zenith_tui.vault.bases.formula_compiler import Compiler
from zenith_tui.vault.bases.functions import FUNCTIONS
from zenith_tui.vault.bases.metadata import note_metadata
from zenith_tui.vault.bases.methods import ANY_METHODS, FIELDS, METHODS
from zenith_tui.vault.markdown.note import parse

NOTES = {
    "Books/Dune.md": """---
pages: 412
isbn: "0441"
Read On: 2024-02-29
lent: no
owned: true
author: "[[Herbert|Frank]]"
tags: [scifi/classic]
shelf: {room: study, row: 3}
---
![[cover.png]] #reread [[Herbert#Life]] [[Nowhere]] [by](../Herbert.md)
""",
    "Herbert.md": "---\nborn: 1920-10-08\n---\n",
    "cover.png": "",
}
FORMULAS = {"half": "pages / 2", "two words": "formula.half + 1", "a": "formula.b", "b": "formula.a"}

VALUES = r"""
2 + 3 * 4 - 10 / 4 % 2                                          => 13.5
-7 % 3 + -(-1)                                                  => 0
1 / 0                                                           => "Infinity"
"n" + 1.50 + true + absent + 0.0000001                          => "n1.5true1e-7"
[absent * 2, absent > 1, absent.lower(), absent.isEmpty()]      => [null, null, null, true]
!absent && !0 && ![] && !"" && (false || "x")                   => true
[5 == "5", [1] == 1, 0 == null, [1, [2]] == [1, [2]], 1 != 2]   => [true, true, false, true, true]
[isbn, lent, owned, PAGES, note["Read On"].year]                => ["0441", "no", true, 412, 2024]
[shelf.room, shelf["row"], shelf.keys(), shelf.values()[1]]     => ["study", 3, ["room", "row"], 3]
[formula["two words"], formula["ha" + "lf"], note["is" + "bn"]] => [207, 206, "0441"]
[this.born, this.file.name, author == this, this.hasLink(file)] => ["1920-10-08", "Herbert", true, false]
[(-2.5).round(), 1.005.toFixed(2), 2.5.toFixed(0), (-5).abs()]  => [-2, "1.00", "3", 5]
[number(" 3.5 "), number(true), max(1, absent, 4), min(2, 1)]   => [3.5, 1, 4, 1]
"it's a\tb \u00e9\ud83d\ude00".title()                          => "It's A\tB É😀"
" Ab ".trim().lower().repeat(2).reverse().slice(-3)             => "aba"
["Ab".contains("aB"), "ab".containsAny("x", "b"), "ab".endsWith("a")] => [true, true, false]
["a b a".replace(/(\w) (?<x>\w)/, "$<x>$1$$"), "aA".replace(/a/gi, "-")] => ["ba$ a", "--"]
["a1b".split(/\d/), "ab".split(""), "a,b,c".split(",", 2)]      => [["a", "b"], ["a", "b"], ["a", "b"]]
[/^a[/]$/.matches("a/"), /a$/.matches("a\n"), 8 / 2 / 2]        => [true, false, 2]
[[1, 2], [3]].map(value.map(value * 2 + index)).flat()          => [2, 5, 6]
[3, 9, 4].reduce(if(acc == null || value > acc, value, acc), null) => 9
["b10", "B9", "á", 2, null].sort()                              => [2, "á", "B9", "b10", null]
[[1, 2].containsAny([2, 5]), [1, 2].containsAll(1, 3), [1][7]]  => [true, false, null]
[[1, 2, 6, "x"].mean(), [1, 2, 6].median(), [1, 3].stddev()]    => [3, 2, 1]
[date("2024-01-31") + "1M", note["Read On"] - "1 year"]         => ["2024-02-29", "2023-02-28"]
date("2024-12-01") + "1M" + "4h" + "3m"                         => "2025-01-01T04:03:00"
[now() == today(), today() != now(), [now()].contains(today())] => [true, false, true]
[date("2024-05-01T09:00") == "2024-05-01", now() == now() - "1h"] => [true, false]
[date("2024-05-01T23:59") == date("2024-05-02"), today() == "x"] => [false, false]
[date("20240501"), date(202405010930)]                          => ["2024-05-01", "2024-05-01T09:30:00"]
date("2024-05-01") + duration("1w") * 2                         => "2024-05-15"
(date("2020-10-08") - this.born).years                          => 100
(date("2020-10-07") - this.born).years.floor()                  => 99
date("2024-01-02") - date("2024-01-01") == 86400000             => true
((date("2024-01-09") - date("2024-01-01")) / 86400000).round()  => 8
[duration("90m"), duration("3 weeks"), duration("1h 30m").minutes] => ["2 hours", "21 days", 90]
[(now() - "3d").relative(), (now() + "2h").relative()]          => ["3 days ago", "in 2 hours"]
[today().time(), today() <= now(), this.born < "1921-01-01"]    => ["00:00:00", true, true]
date("2024-03-05T07:08:09.250").format("ddd D MMM, H:mm")       => "Tue 5 Mar, 7:08"
[file.name, file.ext, file.folder, file.size]                   => ["Dune", "md", "Books", 7]
[file("cover.png").name, file("cover.png").basename]            => ["cover.png", "cover"]
[file.hasTag("x", "#SciFi"), file.hasTag("sci"), tags.contains("scifi")] => [true, false, true]
[file.tags, file.tags.contains("reread")]                       => [["#scifi/classic", "#reread"], true]
[file.inFolder("Books/"), file.inFolder("Book"), file.hasProperty("lent")] => [true, false, true]
file.links.slice(0, 2) => ["[[Herbert|Frank]]", "[[Herbert#Life|Herbert > Life]]"]
[file.links.unique().length, file.embeds[0].endsWith("png")]    => [3, true]
[file.hasLink(this), file.hasLink("Nowhere"), file.hasLink("x")] => [true, true, false]
[author.asFile().backlinks, link("Dune").linksTo(this.file)]    => [["[[Books/Dune.md|Dune]]"], true]
[link("[[x]]", icon("plus")), file.asLink("D")] => ["[[x|plus]]", "[[Books/Dune.md|D]]"]
[link("https://a.b/c|d#e"), link("https://a.b", "B")]           => ["https://a.b/c|d#e", "[B](https://a.b)"]
["https://a.b".isType("url"), "e\u0301" == "é"]                 => [true, true]
[image("a.png").isType("image"), html("<b>"), escapeHTML("'<")] => [true, "<b>", "&#39;&lt;"]
"""
FAILURES = r"""
1 +                                             => ends too soon
pages = 4                                       => Compare with ==
{"a": 1}                                        => no object literals
formula.a                                       => refers to itself
formula.nothing                                 => no formula "nothing"
__import__("os")                                => Cannot find function
file.__class__                                  => Cannot find "__class__" on type File
pages.lower()                                   => "lower" on type Number
"a".slice()                                     => Too few arguments
"a" * 2                                         => Cannot use "*"
date("2023-02-29")                              => as a date
date("2024-01-01") + "99999y"                   => out of range
/(/.matches("")                                 => not a valid regular expression
/(a{999}){999}/.matches("")                     => repeats too much
"x".repeat(1e12)                                => at most 2,000,000
"x".repeat(1e5).replace("x", "y".repeat(1e5))   => at most 2,000,000
"x".repeat(1e5).replace(/x/g, "$`")             => at most 2,000,000
"x".repeat(99).split("").reduce([acc], 0)       => nest at most
"x".repeat(30).split("").reduce(acc + acc, "x") => at most 2,000,000
"""


def evaluate(source):
    files = FileSet(lambda _: FileStat(7, 0))
    files.update([File(files, path, 0, note_metadata(parse(text))) for path, text in NOTES.items()])
    compiled = Compiler(FORMULAS, files.by_path["Herbert.md"]).expression(source)
    return to_cell(compiled(files.by_path["Books/Dune.md"])).value


def cases(table):
    return [[part.strip() for part in line.split(" => ")] for line in table.strip().split("\n")]


def test_values():
    found = {source: json.dumps(evaluate(source)) for source, _ in cases(VALUES)}
    assert found == {source: json.dumps(json.loads(expected)) for source, expected in cases(VALUES)}


def test_failures_say_why():
    for source, reason in [*cases(FAILURES), ("-" * 300 + "1", "nests"), ("1" * 20_000, "characters")]:
        assert reason in evaluate(source)["error"], source


@pytest.mark.parametrize(
    "source",
    [
        '/(a|aa)+$/.matches("a".repeat(80) + "!")',
        '"x".repeat(9999).split("").filter("x".repeat(9999).split("").filter(true))',
        '"x".repeat(30).split("").reduce([acc, acc], 0).toString()',
    ],
)
def test_a_cell_has_a_time_limit(source, monkeypatch):
    monkeypatch.setattr(limits, "CELL_SECONDS", 0.03)
    assert evaluate(source) == {"error": "This formula takes too long."}


def test_a_view_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(limits, "VIEW_SECONDS", -1)
    with pytest.raises(ZenithError, match="takes more than"):
        evaluate("1")


@pytest.mark.skipif(sys.platform == "win32", reason="needs tzset")
def test_summer_time(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        start = 'date("2024-03-30 12:00")'
        found = evaluate(f'[{start} + "1d", {start} + "24h", ({start} + "1d" - {start}).days]')
    time.tzset()
    assert found == ["2024-03-31T12:00:00", "2024-03-31T13:00:00", 1]


def _combined(inner):
    def names(*tables):
        return st.sampled_from(sorted({name for table in tables for name in table}))

    arguments = st.lists(inner, max_size=2).map(", ".join)
    return st.one_of(
        st.builds("({} {} {})".format, inner, names("+-*/%<", ["==", "&&"]), inner),
        st.builds("{}({})".format, names(FUNCTIONS), arguments),
        st.builds("{}.{}({})".format, inner, names(ANY_METHODS, *METHODS.values(), ["map"]), arguments),
        st.builds("{}.{}".format, inner, names(*FIELDS.values())),
        st.builds("{}[{}]".format, inner, inner),
    )


ATOMS = 'null true 0 1e308 (0/0) "" "1d" /a/ [] tags file author shelf now() duration("1y") icon("a")'


@settings(max_examples=200)
@given(st.recursive(st.sampled_from(ATOMS.split()), _combined, max_leaves=4))
def test_any_formula_gives_a_value_or_a_message(source):
    json.dumps(evaluate(source), allow_nan=False)
