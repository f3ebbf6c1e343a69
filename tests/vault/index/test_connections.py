import pytest

from zenith_tui.errors import ZenithError
from zenith_tui.vault.index.index_requests import ListMentions, ListRelated, SearchNotes
from zenith_tui.vault.markdown.unlinked import with_link

NOT_MENTIONS = """---
about: deep work
---
# Deep work
[[Deep work]] [[Other|deep work]] [deep work](https://x.org) `deep work` $deep work$ <!-- deep work -->
#focus https://x.org/focus focus.md me@focus.org refocus focused focus:: 3 it
```
deep work
```
"""


def test_mentions_are_names_in_prose_and_each_can_be_linked(indexed):
    text = "😀 I like **deep  Work**, and Focus!\n\n| a |\n|---|\n| IT |\n\nWow!Deep work 我的专注力"
    aliases = "---\naliases: [focus, IT, 专注]\n---\nDeep work names itself."
    ask = indexed({"a/Deep work.md": aliases, "Not.md": NOT_MENTIONS, "n.md": text})
    found = ask(ListMentions("a/Deep work.md"))
    assert [(each.path, each.line, each.written) for each in found.mentions] == [
        ("n.md", 1, "deep  Work"),
        ("n.md", 1, "Focus"),
        ("n.md", 5, "IT"),
        ("n.md", 7, "Deep work"),
        ("n.md", 7, "专注"),
    ]
    assert (found.mentions[1].before, found.mentions[1].after) == ("😀 I like deep  Work, and ", "!")
    assert (found.mentions[0].before, found.mentions[0].after) == ("😀 I like ", ", and Focus!")
    assert ask(ListMentions("a/Deep work.md", "-file:n.md")).mentions == []
    for each in reversed(found.mentions):
        text = with_link(text, each.line, each.column, each.written, found.target)
    assert text == (
        "😀 I like **[[Deep work|deep  Work]]**, and [[Deep work|Focus]]!\n\n"
        "| a |\n|---|\n| [[Deep work\\|IT]] |\n\nWow\\![[Deep work]] 我的[[Deep work|专注]]力"
    )
    assert indexed({"n.md": text})(ListMentions("a/Deep work.md")).mentions == []


@pytest.mark.parametrize("now", ["", "a b focus", "[[focus]]", "` focus`"])
def test_a_mention_that_has_changed_is_not_linked(now):
    with pytest.raises(ZenithError, match="has changed"):
        with_link(now, 1, 2, "focus", "Focus")


def test_without_the_model_related_notes_share_telling_words(indexed):
    ask = indexed(
        {
            "Raft.md": "The leader wins an election with a quorum. See [[Zab]].",
            "Paxos.md": "---\na: b\n---\n\n# paxos\nA **quorum** elects the leader.",
            "Zab.md": "# Zab, in short\nIt has a leader.",
            "Bread.md": "The flour and the water.",
        }
    )
    found = ask(ListRelated("Raft.md", 5))
    assert not found.by_meaning
    assert {(note.path, note.opening, note.is_linked) for note in found.notes} == {
        ("Paxos.md", "A quorum elects the leader.", False),
        ("Zab.md", "Zab, in short It has a leader.", True),
    }
    assert [note.path for note in ask(ListRelated("Raft.md", 5, "-file:Zab")).notes] == ["Paxos.md"]


def test_other_wordings_join_one_list_under_the_querys_operators(indexed):
    ask = indexed({"a.md": "car #x", "b.md": "automobile vehicle #x", "c.md": "automobile", "d.md": "bus #x"})
    hits = ask(SearchNotes('"car" tag:x', also=["automobile", "vehicle"])).hits
    assert [(hit.path, hit.marks) for hit in hits] == [("b.md", [(0, 10)]), ("a.md", [(0, 3)])]


def test_a_snippet_is_plain_and_keeps_its_marks(indexed):
    ask = indexed({"n.md": "### Fruit\nA **ripe** [[plants/Actinidia|kiwi]], [here](https://example.org)."})
    (hit,), (by_address,) = (ask(SearchNotes(query)).hits for query in ("ripe kiwi", "example"))
    assert hit.snippet == "Fruit\nA ripe kiwi, here."
    assert [hit.snippet[start:end] for start, end in hit.marks] == ["ripe", "kiwi"]
    assert [by_address.snippet[start:end] for start, end in by_address.marks] == ["example"]


@pytest.mark.parametrize("question", ["say some words on burnout", "说一些关于 倦怠 words"])
def test_a_question_that_holds_a_name_finds_that_note(indexed, question):
    notes = {f"{number}.md": "Say a few words. 说一些关于" for number in range(3)} | {"x.md": "Other."}
    ask = indexed(notes | {"Burnout.md": "Tired.", "倦怠.md": "累"})
    assert ask(SearchNotes(question)).hits[0].path in ("Burnout.md", "倦怠.md")


def test_a_linked_name_counts_though_the_question_has_a_rarer_word(indexed):
    notes = {f"{number}.md": "[[Raft]]" for number in range(3)}
    notes |= {f"said {number}.md": "We say many words." for number in range(12)}
    ask = indexed(notes | {"Raft.md": "Leaders.", "Zoo.md": "Okapi.", "Talk.md": "Say many words on raft."})
    assert ask(SearchNotes("say many words on raft okapi")).hits[0].path == "Raft.md"


def test_a_name_that_shares_one_word_of_a_question_is_chance(indexed):
    notes = {"Time.md": "Physics.", "Calendar.md": "Meetings take my time, and colleagues book them."}
    notes |= {f"{number}.md": "[[Time]]" for number in range(9)} | {"x.md": "Stop.", "y.md": "Wasting."}
    assert (
        indexed(notes)(SearchNotes("stop colleagues wasting time in meetings")).hits[0].path == "Calendar.md"
    )
