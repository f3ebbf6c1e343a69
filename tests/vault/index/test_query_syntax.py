import contextlib
import random
import re
from datetime import date, timedelta

import pytest

from zenith_tui.vault.index import index_requests as requests
from zenith_tui.vault.index.search import user_regex
from zenith_tui.vault.index.search.required_text import required_text

NOTES = {
    "Bread.md": "---\nstatus: not done\naliases:\nweight: 3.5\n---\n# Dough\nMix the flour.\n\n#a/x #b\n",
    "Cake.md": "---\nstatus: done\naliases: []\nweight: 3\nup: '[[Bread]]'\n---\n"
    "# One\nmix\nflour\n\nsugar\n# Two\neggs #a\n",
    "Pets/Cat.md": '---\nstatus: неактивный\n---\nA HappyCat. They said "hello" to us.\n'
    "- dog\n- cat\n\t- [ ] call vet #c\n\n2022-07-01 [[Bread]]\n",
    "Pets/Dog.md": "---\nstatus: активный\n---\nA happycat meeting, at work.\n- [x] recall #b\n- [/] walk\n"
    "`hidden:: code`\n**Due Date**:: [[2024-05-01]]\nI rate it [stars:: 4] and (mood:: very good).\n",
    "Pets/photo.jpg": "",
}
ALL = {"Bread", "Cake", "Cat", "Dog"}


def names(paths):
    return {path.rpartition("/")[2].rpartition(".")[0] for path in paths}


def search(ask, query):
    return names(hit.path for hit in ask(requests.SearchNotes(query, 100)).hits)


def test_a_search_and_a_selection_agree_with_obsidian(indexed):
    ask = indexed(NOTES)
    expected = {
        "tag:(a OR c)": {"Bread", "Cake", "Cat"},
        "tag:(a b)": {"Bread"},
        "tag:(a -b)": {"Cake"},
        "tag:/^#a$/": {"Cake"},
        "tag: #c": {"Cat"},
        "tag:()": set(),
        "tag:a tag:b OR tag:c": {"Bread", "Cat"},
        "tag:a (tag:b OR tag:c)": {"Bread"},
        "sugar OR tag:c": {"Cake", "Cat"},
        "meeting work OR sugar vet": {"Dog"},
        "flour (sugar OR vet) eggs": {"Cake"},
        "flour -(sugar eggs)": {"Bread"},
        "flour -(sugar vet)": {"Bread", "Cake"},
        "-(tag:a OR tag:b)": {"Cat"},
        "line:(mix flour)": {"Bread"},
        "-line:(mix flour)": ALL - {"Bread"},
        "line:(mix -flour)": {"Cake"},
        "block:(mix flour)": {"Bread", "Cake"},
        "block:(flour sugar)": set(),
        "block:(dog cat)": set(),
        "section:(mix sugar)": {"Cake"},
        "section:(sugar eggs)": set(),
        "content:bread": {"Cat", "Cake"},
        "task:call": {"Cat", "Dog"},
        'task:"call"': {"Cat"},
        "task-todo:call": {"Cat"},
        "task-done:(call OR walk) task-todo:walk": {"Dog"},
        'task-todo:""': {"Cat", "Dog"},
        "task:tag:c": {"Cat"},
        "match-case:HappyCat": {"Cat"},
        "match-case:(happycat ignore-case:WORK)": {"Dog"},
        r"/\d{4}-07-\d{2}/": {"Cat"},
        "/^MIX$/": {"Cake"},
        "match-case:/^MIX$/": set(),
        r"/status: \w+й/": set(),
        r"/(?<twice>g)\k<twice>[^]/": {"Cake"},
        r"path:/^pets\/[cd]/": {"Cat", "Dog"},
        r'"said \"hello\" to"': {"Cat"},
        '"- [ ]"': {"Cat"},
        '"[[Bread]]"': {"Cake", "Cat"},
        "[status:done]": {"Bread", "Cake"},
        '[status:"done"]': {"Cake"},
        "[status:done -not]": {"Cake"},
        '[status:("not done" OR активный)]': {"Bread", "Dog"},
        "[status:/^не/]": {"Cat"},
        "[/^wei/]": {"Bread", "Cake"},
        "[up OR stars]": {"Cake", "Dog"},
        "[up:[[Bread]]]": {"Cake"},
        "[aliases:null]": {"Bread"},
        "[weight:3]": {"Cake"},
        "[weight:>3 <4]": {"Bread"},
        "[status:>2024-01]": set(),
        "[stars:>3][mood:good]": {"Dog"},
        "[due date:<2024-06] [due-date:>=2024]": {"Dog"},
        "[hidden:code]": set(),
    }
    assert {query: search(ask, query) for query in expected} == expected
    assert {query: names(ask(requests.SelectNotes(query))) for query in expected} == expected


def test_only_a_search_has_optional_words_other_forms_and_attachments(indexed):
    ask = indexed(NOTES | {"Old/gone.jpg": "", ".obsidian/app.json": '{"userIgnoreFilters": ["Old/"]}'})
    for query, (found, selected) in {
        "sugar vet": ({"Cake", "Cat"}, set()),
        "what (if any) sugar?": ({"Cake"}, set()),
        "sugar / vet / absent": ({"Cake", "Cat"}, set()),
        '["sugar"]': ({"Cake"}, set()),
        "line:[x]": ({"Dog"}, {"Dog"}),
        "meetings": ({"Dog"}, set()),
        "meet*": ({"Dog"}, {"Dog"}),
        "[[Bread]]": ({"Bread", "Cake", "Cat"}, {"Cake", "Cat"}),
        "file:.jpg": ({"photo"}, set()),
        "-path:Pets": ({"Bread", "Cake"}, {"Bread", "Cake"}),
    }.items():
        assert (search(ask, query), names(ask(requests.SelectNotes(query)))) == (found, selected), query


def test_a_filter_misses_no_note_that_meets_it(indexer, indexed):
    words = [f"w{number}x" for number in range(900)]
    notes = {
        "long.md": " ".join(words),
        "plan.md": "university [[v2]] x",
        "b.md": "planning the universe [[Plan [v2] x]]",
    }
    ask = indexed(notes | {"timed.md": "---\ndue: 2024-05-01T10:30\n---\n# One\nend\n# Two\nstart"})
    first, second, *_ = indexer.tables.sections(indexer.tables.file("long.md").id)
    for query, selected in {
        f'"{first.text.split()[-1]} {second.text.split()[0]}"': {"long"},
        '"end two"': {"timed"},
        "[[Plan [v2] x]]": {"b"},
        '"w2x w1x"': set(),
        "-universe": {"long", "plan", "timed"},
        "-planning": {"long", "plan", "timed"},
        "-plan": {"long", "timed"},
        "[due:2024-05-01]": {"timed"},
        "[due:2024-05-01T10]": {"timed"},
        "[due:2024-05-02]": set(),
    }.items():
        assert names(ask(requests.SelectNotes(query))) == selected, query


def test_a_search_by_name_finds_no_attachment_of_a_private_note(indexed):
    ask = indexed({"Diary.md": "![[scan.jpg]]", "scan.jpg": "", "logo.jpg": ""})
    assert search(ask, "file:.jpg") == {"logo", "scan"}
    indexed({"Diary.md": "![[scan.jpg]] #HIDE"})
    assert search(ask, "file:.jpg") == {"logo"}


def test_a_hit_shows_the_line_that_met_the_condition(indexed):
    ask = indexed({"a.md": "# One\nmix mix\nflour flour\n# Two\n" + "pad\n" * 99 + "remix flours 2024\n"})
    for query in (r"/\d{4}/", "line:(mix flour)"):
        (hit,) = ask(requests.SearchNotes(query, 5, 150)).hits
        assert (hit.line, hit.snippet[-17:]) == (104, "remix flours 2024")


def test_what_cannot_be_answered_exactly_is_refused(indexed, monkeypatch):
    monkeypatch.setattr(user_regex, "PATIENCE_FOR_ONE_TEXT", 0.02)
    ask = indexed({"a.md": "a" * 60 + "!"})
    for query, reason in {
        " ": "empty",
        '""': "nothing",
        "() OR": "nothing",
        "/a(/": "not a valid",
        "/(a|aa)+$/": "too long",
        "/((a{999}){999}){999}/": "repeats too much",
        "(" * 99 + "a": "nested",
        " ".join(f"tag:t{number}" for number in range(201)): "conditions",
        "a" * 10_001: "characters",
    }.items():
        with pytest.raises(requests.QueryRefused, match=reason):
            ask(requests.SelectNotes(query))


def test_a_query_filters_tasks_and_not_the_notes_around_them(indexed):
    yesterday = date.today() - timedelta(1)
    text = f"""---\ntags: [project]\ndue: 2020-01-01\nclient: Acme\n---\nCall about the #home.
- [ ] one #home/roof 📅 {yesterday} ⏫
- [/] two [due:: 2999-01-01] [priority:: low] (client:: Bolt)
- [x] three ⏳ 2024-03-01 ✅ 2024-03-02 🔺
- [X] four call [completion:: 2024-04-01]
- [-] five `#home`
"""
    ask = indexed({"a.md": text})

    def tasks(query="", **options):
        return " ".join(
            task.text.split()[0] for task in ask(requests.ListTasks(where=query, **options)).items
        )

    expected = {
        "call": "four",
        "#home": "one",
        "tag:project": "",
        "note:(tag:project) -tag:home path:a.md": "two three four five",
        "[due:<today]": "one",
        "[due:yesterday]": "one",
        "-[due]": "three four five",
        "[scheduled:2024-03]": "three",
        "[done:>=2024-03-02 <=2024-04-01]": "three four",
        "[priority:high]": "one",
        "[priority:>=high]": "one three",
        "[priority]": "one two three",
        "[client:acme]": "one three four five",
    }
    assert {query: tasks(query) for query in expected} == expected
    assert (tasks(done=False), tasks(done=True)) == ("one two", "three four five")
    assert tasks("call", note="a.md") == "four"
    assert tasks(sort="-priority") == "three one four five two"
    assert tasks(sort="-due") == "two one three four five"
    indexed({".obsidian/app.json": '{"userIgnoreFilters": ["a.md"]}'})
    assert (tasks("call"), tasks("call", note="a.md")) == ("", "four")


WORDS = ["kiwi", "fig", "figaro", "plum", "Plum", "слива"]
TAGS = ["a", "a/b", "ab", "c"]


def random_note(rng):
    """A note as its sections of blocks of lines, which the naive evaluator reads without any parsing."""

    def line():
        return " ".join(rng.choices(WORDS, k=2))

    def block():
        return (
            [f"- [{rng.choice(' x/')}] {line()}"]
            if rng.random() < 0.3
            else [line(), line()][: rng.randint(1, 2)]
        )

    sections = [[["# h"], *(block() for _ in range(rng.randint(1, 2)))] for _ in range(rng.randint(1, 2))]
    tags, size = rng.sample(TAGS, rng.randint(0, 2)), rng.randint(1, 9)
    section_texts = ["\n\n".join(map("\n".join, blocks)) for blocks in sections]
    matter = f"---\ntags: [{', '.join(tags)}]\nsize: {size}\n---"
    text = "\n".join([matter, *section_texts])
    blocks = ["\n".join(lines) for blocks in sections for lines in blocks]
    tasks = [(block[3], block[6:]) for block in blocks if block.startswith("- [")]
    return {
        "text": text, "tags": tags, "size": size,
        "content": [text], "line": text.split("\n"),
        "block": [matter, *blocks], "section": [matter, *section_texts],
        "task": [text for _, text in tasks],
        "task-todo": [text for mark, text in tasks if mark != "x"],
        "task-done": [text for mark, text in tasks if mark == "x"],
    }  # fmt: skip


def random_logic(rng, leaf, depth):
    """A query, and the function that says whether something meets it."""
    choices = [
        [random_term(rng, leaf, depth) for _ in range(rng.randint(1, 2))] for _ in range(rng.randint(1, 2))
    ]
    query = " OR ".join(" ".join(text for text, _ in terms) for terms in choices)
    return query, lambda thing: any(all(holds(thing) for _, holds in terms) for terms in choices)


def random_term(rng, leaf, depth):
    if depth and rng.random() < 0.3:
        query, holds = random_logic(rng, leaf, depth - 1)
        query = f"({query})"
    else:
        query, holds = leaf(rng)
    return (f"-{query}", lambda thing: not holds(thing)) if rng.random() < 0.25 else (query, holds)


def text_leaf(rng):
    word = rng.choice(WORDS)
    return rng.choice(
        [
            (word, lambda text: word.lower() in text.lower()),
            (f'"{word}"', lambda text: word.lower() in text.lower().split()),
            (f"match-case:{word}", lambda text: word in text),
            (f"/{word}$/", lambda text: bool(re.search(f"(?im){word}$", text))),
        ]
    )


def note_leaf(rng):
    word, tag, size = rng.choice(WORDS), rng.choice(TAGS), rng.randint(1, 9)
    scope = rng.choice(["content", "line", "block", "section", "task", "task-todo", "task-done"])
    inner, holds = random_logic(rng, text_leaf, 1)
    return rng.choice(
        [
            (word, lambda note: word.lower() in note["text"].lower().split()),
            (f"tag:{tag}", lambda note: any(f"{own}/".startswith(f"{tag}/") for own in note["tags"])),
            (f"[size:<{size}]", lambda note: note["size"] < size),
            *[(f"{scope}:({inner})", lambda note: any(map(holds, note[scope])))] * 2,
        ]
    )


def test_random_queries_agree_with_a_naive_evaluator(indexed):
    rng = random.Random(14)
    notes = {f"n{number}": random_note(rng) for number in range(20)}
    ask = indexed({f"{name}.md": note["text"] for name, note in notes.items()})
    sizes = set()
    for _ in range(150):
        query, holds = random_logic(rng, note_leaf, 2)
        expected = {name for name, note in notes.items() if holds(note)}
        sizes.add(len(expected))
        assert names(ask(requests.SelectNotes(query))) == expected, query
        assert search(ask, f"-(-({query}))") == expected, query
    assert len(sizes) > 10


def test_each_match_holds_the_required_text():
    known = {
        r"[a-z]+ation\.$": r"ation\.$",
        r"(?i)\w+(?:ation|ities)s?": "(?i)ation|ities",
        r"\d+ kg|\w+ pounds?": " kg| pound",
        r".(?!never)(maybe)?(twice)+": "twice",
        r".abc|\d": None,
        r"(?x) . a b": None,
        r".(?:word){e<=1}": None,
        r".\x41bc": None,
        r"[[:alpha:]]": None,
        r"\[[^]abc]+": None,
        r"[^a]bc": "bc",
    }
    assert {pattern: required_text(pattern) for pattern in known} == known
    rng, narrowed = random.Random(3), 0
    pieces = [
        *"aabbA .^$*+?||(())[]]",
        "[^",
        r"\.",
        r"\b",
        r"\w",
        "[ab]",
        "{2}",
        "{0,1}",
        "(?:",
        "(?!",
        "(?<=",
        "(?i)",
    ]
    lines = ["".join(rng.choices("abA. ]", k=rng.randint(0, 6))) for _ in range(100)]
    for pattern in {"".join(rng.choices(pieces, k=rng.randint(2, 7))) for _ in range(3000)}:
        if required := required_text(pattern):
            with contextlib.suppress(requests.QueryRefused):
                matching = list(filter(user_regex.compiled(pattern).search, lines))
                assert all(map(user_regex.compiled(required).search, matching)), pattern
                narrowed += bool(matching)
    assert narrowed > 100


def test_grep_agrees_with_a_search_of_each_line(indexed):
    rng = random.Random(2)
    pieces = ["a", "b ", " ", "\n", "\n\n", "\n# h\n", "é", "x" * 900]
    texts = {f"n{n:02}.md": "".join(rng.choices(pieces, k=rng.randint(0, 25))) for n in range(25)}
    ask = indexed(texts)
    narrowed = r"\w+ $", r"(?i).(?:É|A)\b", r"\s+# h|[a ]b", r"[^x]a(?!.)"
    for pattern in (
        *narrowed,
        "a",
        "^$",
        r"\s$",
        r"a\s+b",
        "[^x]*é$",
        r"a(?!\s)",
        r"\Ab",
        "x{1000}",
        r"\bé",
        "$",
    ):
        expected = [
            (path, number)
            for path, text in texts.items()
            for number, line in enumerate(text.splitlines(), 1)
            if re.search(pattern, line)
        ]
        found = ask(requests.GrepNotes(pattern, offset=2))
        assert (found.total, [(each.path, each.line) for each in found.items]) == (
            len(expected),
            expected[2:],
        )
