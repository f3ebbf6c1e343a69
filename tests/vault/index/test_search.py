import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi

from zenith_tui.vault.index import index_requests as requests
from zenith_tui.vault.index.search.candidates import Candidates
from zenith_tui.vault.index.search.conditions import Conditions
from zenith_tui.vault.index.search.query import Query
from zenith_tui.vault.index.search.vocabulary import Vocabulary

NOTES = {
    "Garden/Roses.md": "---\ntags: [plant/flower]\nstatus: done\nrating: 10\naliases: [Rosa]\n---\n"
    "Pruning shears.",
    "Garden/Soil.md": "---\nstatus: undone\nrating: 3\ndue: 2024-05-01\n---\n"
    "#plant Organic compost, running water.",
    "Work/Team.md": "---\nstatus:\n---\nThe organization runs water tests. #x/plant",
    "Café.md": "Straße, naïve résumé; ﬁnal Ｆｕｌｌ.",
    "C++.md": "Templates in C++ and foo-bar.",
    "C#.md": "Generics in C# here.",
    "中文.md": "我们使用机器学习来分类。猫",
    "日本語.md": "東京タワーへ行きました。",
    "한국어.md": "데이터베이스를 사용합니다",
    "Русский.md": "Новые внутренние ссылками",
    "Materialism.md": "A doctrine.",
    "The Who.md": "A band 🎸",
    "Board.canvas": json.dumps({"nodes": [{"id": "zzz", "type": "text", "text": "Sticky\nidea"}]}),
    "old.md": "Fenêtre cassée, déjà réparée, très élégante ".encode() + b"\xff",
    "wide.md": "\ufeffsixteen\r\nbits".encode("utf-16-le"),
}


def paths(ask, query, *, typing=False):
    return [
        hit.path.rpartition("/")[2].rpartition(".")[0]
        for hit in ask(requests.SearchNotes(query, 10, 800, typing)).hits
    ]


def test_queries(indexed):
    ask = indexed(NOTES)
    expected = {
        "prune shear": {"Roses"},
        "rosa": {"Roses"},
        "shears absentword": {"Roses"},
        "run": {"Soil", "Team"},
        '"running water"': {"Soil"},
        "“running water” tests": {"Soil"},
        '"water running"': set(),
        'water -"running water"': {"Team"},
        "water -compost": {"Team"},
        "water -comp*": {"Team"},
        "organiz*": {"Team"},
        "organ*": {"Soil", "Team"},
        "runni*": {"Soil"},
        "tag:plant": {"Roses", "Soil"},
        "TAG:#Plant/Flower": {"Roses"},
        "tag:pla": set(),
        "water -tag:plant": {"Team"},
        "water -#plant": {"Team"},
        "(tag:x OR tag:plant/flower)": {"Roses", "Team"},
        "water path:garden": {"Soil"},
        "file:garden": set(),
        'file:"the who"': {"The Who"},
        "[status]": {"Roses", "Soil", "Team"},
        "[status:done]": {"Roses"},
        "[Status:done OR undone]": {"Roses", "Soil"},
        "[status:null]": {"Team"},
        "[rating:<5]": {"Soil"},
        "[due:>=2024-05]": {"Soil"},
        "[shears]": {"Roses"},
        "[[Roses]]": {"Roses"},
        "content:shears": {"Roses"},
        "cafe": {"Café"},
        '"STRASSE naive resume final full"': {"Café"},
        '"C++"': {"C++"},
        "foo-bar": {"C++"},
        "学习": {"中文"},
        "猫": {"中文"},
        "器": {"中文"},
        "机器学习 不存在的词": {"中文"},
        '"学习机器"': set(),
        "タワー": {"日本語"},
        "데이터베이스": {"한국어"},
        "новый ссылка": {"Русский"},
        "materialists": {"Materialism"},
        "🎸": {"The Who"},
        "sticky": {"Board"},
        "zzz": set(),
        "fenetre": {"old"},
        '"sixteen bits"': {"wide"},
    }
    assert {query: set(paths(ask, query)) for query in expected} == expected
    assert paths(ask, "the w", typing=True) == ["The Who"]
    assert [paths(ask, name)[0] for name in ("C#", "c++", "the who")] == ["C#", "C++", "The Who"]
    assert [paths(ask, typed, typing=True) for typed in ("ro", "compo", "compo ")] == [
        ["Roses"],
        ["Soil"],
        [],
    ]


def test_marks_cover_the_words_as_written(indexed):
    ask = indexed(NOTES)
    for query, words in {
        "strasse resume": ["Straße", "résumé"],
        "机器学习": ["机器学习"],
        "pru*": ["Pruning"],
    }.items():
        hit = ask(requests.SearchNotes(query, 1, 800)).hits[0]
        assert [hit.snippet[start:end] for start, end in hit.marks] == words


def test_a_query_is_answered_or_refused(indexed):
    ask = indexed(NOTES)
    pieces = [
        *"\"'*-:[]()^+{}#<>\\%_\0 “\u0301ـ猫ﾞ½",
        " OR ",
        " AND ",
        "NEAR",
        "NOT",
        "tag:",
        "path:",
        "line:",
        "task:",
        "/",
        "water",
        "status",
    ]

    @settings(max_examples=400)
    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=8).map("".join), st.booleans())
    def search(query, typing):
        with contextlib.suppress(requests.QueryRefused):
            for hit in ask(requests.SearchNotes(query, 3, 200, typing)).hits:
                assert all(0 <= start < end <= len(hit.snippet) for start, end in hit.marks)
            assert ask(requests.ListNotes(where=query)).total <= len(NOTES)
            assert ask(requests.ListTasks(where=query)).total == 0
        assert len(ask(requests.FindNames(query, 3))) <= 3

    search()
    assert paths(ask, '"a b" ' * 5000 + "x " * 5000) == []


def test_a_hit_is_the_matching_part_of_a_section(indexed):
    filler = "Nothing of note here.\n\n"
    text = "---\na: b\n---\n# Top\nintro\n```\n# Fake\nfenced\n```\n"
    text += f"## Long\n{filler * 300}The needle.\n\n{filler * 300}"
    ask = indexed({"n.md": text})
    (fenced,), (needle,) = (ask(requests.SearchNotes(word, 5, 300)).hits for word in ("fenced", "needle"))
    assert (fenced.title, fenced.line) == ("n.md › Top (lines 1-9)", 8)
    assert fenced.snippet == "Top\nintro\n# Fake\nfenced"
    assert (needle.heading, needle.line) == ("Top › Long", 611)
    assert needle.first_line <= 611 <= needle.last_line < needle.first_line + 250
    assert "The needle." in needle.snippet
    assert len(needle.title + needle.snippet) <= 300


def test_a_name_and_a_sentence_outrank_repetition(indexed):
    notes = {
        "Raft.md": "Agreement among servers.",
        "Log.md": "raft " * 30,
        "Near.md": "filler " * 100 + "The quick heron crossed marshes.",
        "Far.md": ("quick quick " + "filler " * 30 + "heron heron " + "filler " * 30) + "marshes marshes",
        "Verifiable Credential.md": "A signed claim.",
        **{f"Other {n}.md": "See [[Verifiable Credential|VC]]." for n in range(2)},
    }
    ask = indexed(notes)
    assert paths(ask, "raft") == ["Raft", "Log"]
    assert paths(ask, "quick heron marshes") == ["Near", "Far"]
    assert paths(ask, "VC")[0] == "Verifiable Credential"


def test_one_word_ranks_as_in_rank_bm25(indexed):
    texts = {
        f"n{count}x{length}": "kiwi " * count + "pad " * length
        for count, length in ((1, 90), (3, 40), (2, 5), (9, 9))
    }
    texts |= {f"other{number}": "pad " * 20 for number in range(8)}
    scores = BM25Okapi([text.split() for text in texts.values()]).get_scores(["kiwi"])
    expected = [name for score, name in sorted(zip(scores, texts, strict=True), reverse=True) if score > 0]
    assert paths(indexed({f"{name}.md": text for name, text in texts.items()}), "kiwi") == expected


def test_neither_a_long_note_nor_a_filter_crowds_out_the_rest(indexed):
    notes = {"Long.md": "# kiwi\nkiwi kiwi\n" * 5000, **{f"n{n}.md": "kiwi kiwi" for n in range(40)}}
    ask = indexed(notes | {"Rare.md": "#rare kiwi " + "pad " * 200})
    assert len(paths(ask, "kiwi")) == 10
    assert paths(ask, "kiwi tag:rare") == ["Rare"]


@pytest.mark.parametrize(
    ("text", "query", "language"),
    [
        ("Die Häuser sind nicht auf der Karte, und das ist für den Plan ein Problem.", "Haus", "german"),
        ("Les chevaux ne sont pas dans le pré, mais ils sont avec nous pour une heure.", "cheval", "french"),
    ],
)
def test_the_stemmer_follows_the_vaults_language(indexer, indexed, text, query, language):
    indexed({"first.md": "Hello"})
    assert indexer.tables.analyzer.language == "english"
    ask = indexed({"a.md": text, "b.md": "x"})
    assert (indexer.tables.analyzer.language, paths(ask, query), paths(ask, "hello")) == (
        language,
        ["a"],
        ["first"],
    )


def test_excluded_files_are_not_searched_but_can_be_opened(indexed):
    notes = {"Old/kiwi.md": "kiwi", "kiwi draft.md": "kiwi", "kiwi salad recipe.md": "kiwi"}
    ask = indexed(notes | {".obsidian/app.json": '{"userIgnoreFilters": ["Old/", "/draft\\\\.md$/"]}'})
    assert paths(ask, "kiwi") == ["kiwi salad recipe"]
    assert [name.path for name in ask(requests.FindNames("kiwi ", 5, for_user=True))][1:] == [
        "kiwi salad recipe.md",
        "kiwi draft.md",
    ]
    assert len(paths(indexed({".obsidian/app.json": "{}"}), "kiwi")) == 3


def test_words_spread_over_a_note_beat_one_of_them_in_a_better_section(indexed):
    words = ["walrus", "lantern", "quartz"]
    spread = "".join(f"# Part\nSome lines on the {word} and little else.\n\n" for word in words)
    ask = indexed({"Spread.md": spread} | {f"{n}.md": f"The {word}." for n, word in enumerate(words)})
    assert paths(ask, " ".join(words))[0] == "Spread"


def test_a_word_in_a_heading_beats_it_twice_in_the_text(indexed):
    notes = {
        "Under a heading.md": "# Top\n\n## Walrus\nseal ice",
        "Text.md": "# Top\n\n## Seal\nwalrus walrus",
    }
    ask = indexed(notes | {f"{n}.md": "Other things." for n in range(5)})
    assert paths(ask, "walrus") == ["Under a heading", "Text"]


def test_the_sections_of_a_note_so_named_are_the_first_candidates(indexed, indexer):
    """The ranker weighs names itself, so this shows only in which sections reach it."""
    notes = {"Walrus.md": "seal ice", "Seal.md": "walrus walrus walrus"}
    indexed(notes | {f"{n}.md": "Other things." for n in range(5)})
    tables, vocabulary = indexer.tables, Vocabulary(indexer.tables)
    candidates = Candidates(tables, Conditions(tables, None), 10)
    candidates.by_sections(vocabulary.terms(Query("walrus")), vocabulary.sections)
    assert list(map(tables.path_of, candidates.found)) == ["Walrus.md", "Seal.md"]
