"""The index of past conversations: a cache in SQLite. Its calls block.

The search table has one row a conversation, in which a word stands once for each doubling of its count.
That keeps BM25's order, and a keystroke's cost depends on how many conversations there are, not how long.
"""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Struct

from zenith_tui.agents.conversations.past import PastConversation
from zenith_tui.errors import ZenithError
from zenith_tui.vault.index.storage.analyzer import LONGEST_WORD, is_unspaced, pairs, words_of

FILE_NAME = "conversations-1.db"
"""With its format's version."""
MOST_QUERY_WORDS = 20
_PHRASE = re.compile(r'"([^"]+)"?')
_TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS conversations (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, profile TEXT, title TEXT, cwd TEXT, time REAL,
    tokens INTEGER, is_chat INTEGER, is_listed INTEGER, stamp TEXT, is_read INTEGER
);
CREATE TABLE IF NOT EXISTS bookmarks (conversation INTEGER PRIMARY KEY, past BLOB);
CREATE TABLE IF NOT EXISTS turns (
    conversation INTEGER, number INTEGER, prompt TEXT, answer TEXT, PRIMARY KEY (conversation, number)
);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (title, body, tokenize = 'ascii', prefix = '1 2');
PRAGMA user_version = 1;
"""
_LISTED = "SELECT c.id, c.profile, c.title, c.cwd, c.time, c.tokens, c.is_chat FROM conversations c"
_HAS_PHRASE = r""" AND (c.title LIKE ? ESCAPE '\' OR EXISTS (SELECT 1 FROM turns WHERE conversation = c.number
    AND (prompt LIKE ? ESCAPE '\' OR answer LIKE ? ESCAPE '\')))"""


class ListedConversation(Struct):
    id: str
    profile: str
    title: str
    cwd: str
    time: float
    tokens: int
    is_chat: bool


class ListTables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def files(self) -> dict[str, tuple[str, str, bool]]:
        """Each one's stamp and folder, and whether it is read. Of another project's, only the folder is."""
        rows = self._db.execute("SELECT id, stamp, cwd, is_read FROM conversations")
        return {row[0]: row[1:] for row in rows}

    def search(self, query: str) -> Iterator[ListedConversation]:
        """Those with every word, each taken as a word's start, best first. With no word, newest first."""
        terms = list(islice(dict.fromkeys(_query_terms(query)), MOST_QUERY_WORDS))
        phrases = [re.sub(r"[%_\\]", r"\\\g<0>", each) for each in _PHRASE.findall(query)[:MOST_QUERY_WORDS]]
        if terms:
            rows = self._db.execute(
                f"{_LISTED} JOIN words ON words.rowid = c.number WHERE words MATCH ? AND is_listed"
                f"{_HAS_PHRASE * len(phrases)} ORDER BY bm25(words, 8, 1), time DESC",
                [" ".join(f'"{term}"*' for term in terms), *(f"%{p}%" for p in phrases for _ in range(3))],
            )
        elif query.strip(' "'):
            return iter(())
        else:
            rows = self._db.execute(f"{_LISTED} WHERE is_listed ORDER BY time DESC")
        return (ListedConversation(*row) for row in rows)

    def turns(self, conversation: str) -> Iterator[tuple[str, str]]:
        """Each prompt with its answer."""
        return self._db.execute(
            "SELECT prompt, answer FROM turns JOIN conversations c ON conversation = c.number "
            "WHERE id = ? ORDER BY turns.number",
            (conversation,),
        )

    def bookmark(self, conversation: str) -> PastConversation:
        """What a reader goes on from."""
        query = "SELECT past FROM bookmarks JOIN conversations ON conversation = number WHERE id = ?"
        row = self._db.execute(query, (conversation,)).fetchone()
        return (
            msgspec.msgpack.decode(row[0], type=PastConversation) if row else PastConversation(conversation)
        )

    def put(self, past: PastConversation, profile: str, stamp: str, *, is_chat: bool, is_read: bool) -> None:
        db, is_listed = self._db, is_read and bool(past.turns) and not past.is_subagent
        row = db.execute("SELECT number FROM conversations WHERE id = ?", (past.id,)).fetchone()
        tokens = min(max(past.tokens, 0), 1 << 62)
        facts = past.id, profile, past.title, past.cwd, past.time, tokens, is_chat, is_listed, stamp, is_read
        number = db.execute(
            "REPLACE INTO conversations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (row and row[0], *facts)
        ).lastrowid
        if not is_read:
            return
        db.execute("DELETE FROM turns WHERE conversation = ? AND number >= ?", (number, past.dropped))
        turns = ((number, at, each.prompt, each.answer) for at, each in enumerate(past.turns, past.dropped))
        db.executemany("INSERT INTO turns VALUES (?, ?, ?, ?)", turns)
        body = _weighted(text for turn in self.turns(past.id) for text in turn)
        db.execute(
            "REPLACE INTO words (rowid, title, body) VALUES (?, ?, ?)",
            (number, _weighted([past.title]), body),
        )
        past.drop_all_but_last()
        db.execute("REPLACE INTO bookmarks VALUES (?, ?)", (number, msgspec.msgpack.encode(past)))

    def remove(self, conversation: str) -> None:
        number = "(SELECT number FROM conversations WHERE id = ?)"
        for table, column in (("turns", "conversation"), ("bookmarks", "conversation"), ("words", "rowid")):
            self._db.execute(f"DELETE FROM {table} WHERE {column} = {number}", (conversation,))
        self._db.execute("DELETE FROM conversations WHERE id = ?", (conversation,))

    def commit(self) -> None:
        self._db.commit()


@contextmanager
def opened(folder: Path) -> Iterator[ListTables]:
    """A damaged file is deleted, so that the next refresh builds it again."""
    from zenith_tui.vault.index.storage.index_file import is_damage

    try:
        with closing(sqlite3.connect(folder / FILE_NAME, timeout=10)) as db, db:
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                db.executescript(_TABLES)
            db.execute("PRAGMA synchronous = NORMAL")
            yield ListTables(db)
    except sqlite3.Error as error:
        if not is_damage(error):
            raise ZenithError(f"The list of conversations cannot be used: {error}.") from error
        for file in folder.glob(f"{FILE_NAME}*"):
            file.unlink(missing_ok=True)
        raise IndexDamaged("The list of conversations was damaged, and is being rebuilt.") from error


class IndexDamaged(ZenithError):
    pass


def _query_terms(query: str) -> Iterator[str]:
    for word in words_of(query):
        yield from (pairs(word) or [word]) if is_unspaced(word) else [word[:LONGEST_WORD]]


@lru_cache(maxsize=200_000)
def _terms(chunk: str) -> tuple[str, ...]:
    """The last character of Chinese, say, stands alone too, so that each begins some term."""
    return (*_query_terms(chunk), *(word[-1] for word in words_of(chunk) if is_unspaced(word)))


def _weighted(texts: Iterable[str]) -> str:
    chunks, counts = Counter[str](), Counter[str]()
    for text in texts:
        chunks.update(text.split())
    for chunk, count in chunks.items():
        for term in _terms(chunk):
            counts[term] += count
    return "".join([f"{term} " * count.bit_length() for term, count in counts.items()])
