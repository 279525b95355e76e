"""Change YAML text so that it says new data, and leave the rest of it as it was typed.

A round-trip library would indent and wrap the whole file anew, and leave comments behind when their entries move.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import yaml

from ...errors import Error, FileError
from ...scene.document import NULLS, parse
from .source import CANNOT_CHANGE, Entry, Source, Span, adopted_by, comments_of, entry_of, first_word

WIDTH = 120
INDENT = 2
COMMA = re.compile(r"(?:\s|#.*+)*+(,)")
PLAIN = re.compile(r"-?\w([\w .'+/-]*[\w.])?")
CUT = "\0"  # stands for removed text, so that a line which had nothing else can go. YAML has no such character.
CUTS = re.compile(r"^ *\0[ \0]*\n| *\0[ \0]*$|\0", re.MULTILINE)


class _Splice(NamedTuple):
    start: int
    end: int
    new: str


class _Part(NamedTuple):
    """An entry of the new data. An item of a list has no key."""

    key: str | None
    value: Any

    @property
    def head(self) -> Any:
        return first_word(self.value) if self.key is None else self.key


def rewritten(source: Source, data: dict[str, Any]) -> str:
    """Text that reads as `data`, whose scalars are strings. Each comment is where its word is, or has gone with it."""
    for keeps_aliases in True, False:  # they fail if a change to an anchor reaches them
        text = _Splicer(source, keeps_aliases).saying(data)
        if _says(text, data):
            return text
    raise Error(CANNOT_CHANGE)


def _says(text: str, data: dict[str, Any]) -> bool:
    try:
        return parse(text, "") == (data, [])
    except FileError:
        return False


class _Splicer:
    def __init__(self, source: Source, keeps_aliases: bool) -> None:
        self.source = source
        self.text = source.text
        self.keeps_aliases = keeps_aliases

    def saying(self, data: dict[str, Any]) -> str:
        file = self.source.file
        splices = self._within(file.value, data)
        if splices is None:
            loose = _comment_lines([comment.text for comment in file.comments], indent=0)
            splices = [_Splice(*self.source.lines(file), self._block(_parts(data), indent=0) + loose)]
        return self._applied(splices, 0, len(self.text))

    def _within(self, span: Span, new: Any) -> list[_Splice] | None:
        """The splices inside a value's own text that turn it into another. None if it must be written anew."""
        if span.entries:
            if self.keeps_aliases and span.data == new and not (self._is_commented(span) or _has_comments(new)):
                return []
            is_alike = isinstance(new, dict if span.is_mapping else list)
            return self._within_collection(span, new) if is_alike and new else None
        is_alias = isinstance(span.event, yaml.AliasEvent)
        if span.data == new and (self.keeps_aliases or not is_alias):
            return []
        is_one_line = span.start < span.end and "\n" not in self.text[span.start : span.end]
        fits = is_one_line and (isinstance(new, str) or span.data == new)
        return [_Splice(span.start, span.end, _flow(new))] if fits else None

    def _within_collection(self, span: Span, new: Any) -> list[_Splice] | None:
        splices = []
        parts = _parts(new)
        own = [entry for entry in span.entries if not entry.is_merge]
        if len(own) < len(span.entries):
            merged = dict(list(span.data.items())[len(own) :])
            if not merged.keys() <= new.keys():
                return None
            parts = [part for part in parts if part.key not in merged or merged[part.key] != part.value]
            sources = [entry.value for entry in span.entries if entry.is_merge and not self.keeps_aliases]
            splices = [_Splice(source.start, source.end, _flow(merged)) for source in sources]
        pairs = list(zip(_staying(own, parts), parts))
        staying = {entry for entry, _ in pairs}
        gone = [entry for entry in own if entry not in staying]
        change = self._in_lines if self._has_own_lines(span) else self._in_brackets
        changes = change(span, pairs, gone)
        return None if changes is None else splices + changes

    def _in_lines(self, span: Span, pairs: list[tuple[Entry | None, _Part]], gone: list[Entry]) -> list[_Splice]:
        lines = self.source.lines
        indent = self.source.indent(span.entries[0])
        splices = [_Splice(*lines(entry), "") for entry in gone]
        previous = span.entries[0] if span.entries[0].is_merge else None
        for entry, part in pairs:
            if entry is None:
                at = lines(previous)[1] if previous else lines(span.entries[0])[0]
                splices.append(_Splice(at, at, self._block([part], indent)))
                continue
            inner = self._changed(entry, part)
            if inner is None:
                inner = [_Splice(*lines(entry), self._block([part], indent))]
            elif adopted := adopted_by(part.head):
                at = lines(entry)[0]
                splices.append(_Splice(at, at, _comment_lines(adopted, indent)))
            splices += inner
            previous = entry
        return splices

    def _in_brackets(
        self, span: Span, pairs: list[tuple[Entry | None, _Part]], gone: list[Entry]
    ) -> list[_Splice] | None:
        """Only a collection with comments gains and loses entries in place. Any other is better laid out anew."""
        is_laid_out = not span.is_block and self._is_commented(span)
        added = [part for entry, part in pairs if entry is None]
        if (gone or added) and not is_laid_out:
            return None
        splices = []
        for entry, part in pairs:
            if entry is None:
                continue
            if adopted_by(part.head):
                return None
            inner = self._changed(entry, part)
            if inner is None:
                if not is_laid_out or _has_comments(part.value) or self._is_commented(entry.value):
                    return None
                inner = [_Splice(entry.key.start, entry.value.end, _flow_part(part))]
            splices += inner
        for entry in gone:
            splices.append(_Splice(entry.key.start, entry.value.end, CUT))
            splices += [_Splice(at, at + len(text), CUT) for at, text, _ in entry.all_comments()]
            if comma := COMMA.match(self.text, entry.value.end):
                splices.append(_Splice(*comma.span(1), CUT))
        if not added:
            return splices
        last = span.entries[-1]
        is_at_end = span.is_mapping or all(entry is None for entry, _ in pairs[-len(added) :])
        would_take_comment = any(comment.start >= span.end for comment in last.head.comments)
        has_comments = any(comments_of(part.head) or _has_comments(part.value) for part in added)
        if not is_at_end or would_take_comment or has_comments or self.text[span.end - 1] not in "]}":
            return None
        separator = " " if last in gone or COMMA.match(self.text, last.value.end) else ", "
        return [*splices, _Splice(span.end - 1, span.end - 1, separator + ", ".join(map(_flow_part, added)))]

    def _changed(self, entry: Entry, part: _Part) -> list[_Splice] | None:
        """The splices that give an entry a name and a value. None if it must be written anew."""
        splices = self._within(entry.value, part.value)
        if splices is not None and part.key not in (None, getattr(entry.key.event, "value", None)):
            splices.append(_Splice(entry.key.start, entry.key.end, _flow(part.key)))
        return splices

    def _is_commented(self, span: Span) -> bool:
        return any(entry.comments for entry in span.descendants())

    def _has_own_lines(self, span: Span) -> bool:
        """Whether each entry of a collection starts a line, so that whole lines can be added and removed."""
        lead = "" if span.is_mapping else "-"
        return span.is_block and all(self.source.before(entry.key.start).strip() == lead for entry in span.entries)

    def _applied(self, splices: list[_Splice], start: int, end: int) -> str:
        parts = []
        for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
            parts += [self.text[start : splice.start], splice.new]
            start = max(start, splice.end)
        return CUTS.sub("", "".join([*parts, self.text[start:end]]))

    def _block(self, parts: list[_Part], indent: int) -> str:
        """Lines for some entries, with their comments."""
        return "".join(
            self._item(part.value, indent) if part.key is None else self._pair(part, indent) for part in parts
        )

    def _item(self, value: Any, indent: int) -> str:
        margin = " " * indent
        if not (isinstance(value, dict) and value):
            return _commented(f"{margin}- {_flow(value)}", list(_words([value])), indent)
        lines = self._block(_parts(value), indent + INDENT).splitlines(keepends=True)
        first = next(i for i, line in enumerate(lines) if not line.lstrip().startswith("#"))
        above = [margin + line.lstrip() for line in lines[:first]]
        return "".join([*above, f"{margin}- {lines[first].lstrip()}", *lines[first + 1 :]])

    def _pair(self, part: _Part, indent: int) -> str:
        key, value = part
        if typed := self._as_typed(part, indent):
            return typed
        head = f"{' ' * indent}{_flow(key)}:"
        line = head if value is None else f"{head} {_flow(value)}"
        is_large = isinstance(value, dict) and (len(line) > WIDTH or _holds_mappings(value) or "outline" in value)
        if is_large or _has_comments(value):
            return _commented(head, [key], indent, self._block(_parts(value), indent + INDENT))
        return _commented(line, [key], indent)

    def _as_typed(self, part: _Part, indent: int) -> str | None:
        """The lines that an entry had elsewhere in the text, if they can be changed to fit."""
        entry = entry_of(part.key)
        if not (entry and entry.parent and entry.parent.value.is_mapping and self._has_own_lines(entry.parent.value)):
            return None
        splices = self._changed(entry, part)
        if splices is None:
            return None
        lines = self._applied(splices, *self.source.lines(entry))
        moved = re.sub(rf"^ {{0,{self.source.indent(entry)}}}(?=.)", " " * indent, lines, flags=re.MULTILINE)
        return _comment_lines(adopted_by(part.key), indent) + moved


def _parts(value: Any) -> list[_Part]:
    return (
        [_Part(*pair) for pair in value.items()] if isinstance(value, dict) else [_Part(None, item) for item in value]
    )


def _staying(entries: list[Entry], parts: list[_Part]) -> Iterator[Entry | None]:
    """For each part, the entry that it was, if that can stay where it is."""
    numbers = {entry.head: number for number, entry in enumerate(entries)}
    following = 0
    for part in parts:
        origin = entry_of(part.head)
        number = numbers.get(origin, -1) if origin else -1
        if not origin and part.key is None and following < len(entries) and entries[following].value.data == part.value:
            number = following  # an alias or an empty item has no word
        yield entries[number] if number >= following else None
        following = max(following, number + 1)


def _words(value: Any) -> Iterator[str]:
    """The keys and the items in a value."""
    for key, each in _parts(value) if isinstance(value, dict | list) else ():
        if key is not None or isinstance(each, str):
            yield each if key is None else key
        yield from _words(each)


def _has_comments(value: Any) -> bool:
    return any(map(comments_of, _words(value)))


def _commented(line: str, words: list[Any], indent: int, body: str = "") -> str:
    above: list[str] = []
    beside: list[str] = []
    within = []
    for word in words:
        above += adopted_by(word)
        entry = entry_of(word)
        for _, text, side in entry.comments if entry else ():
            if side == "within":
                within.append(text)
            elif side == "beside" and not beside:
                beside.append(text)
            else:
                above.append(text)
    line = "  ".join([line, *beside])
    return f"{_comment_lines(above, indent)}{line}\n{body}{_comment_lines(within, indent + INDENT)}"


def _comment_lines(comments: Iterable[str], indent: int) -> str:
    return "".join(f"{' ' * indent}{comment}\n" for comment in comments)


def _holds_mappings(mapping: dict[str, Any]) -> bool:
    return any(isinstance(value, dict) for value in mapping.values())


def _flow_part(part: _Part) -> str:
    return _flow(part.value) if part.key is None else f"{_flow(part.key)}: {_flow(part.value)}"


def _flow(value: Any) -> str:
    if isinstance(value, dict | list):
        parts = ", ".join(map(_flow_part, _parts(value)))
        return f"{{{parts}}}" if isinstance(value, dict) else f"[{parts}]"
    if value is None:
        return "null"
    return value if PLAIN.fullmatch(value) and value not in NULLS else json.dumps(value, ensure_ascii=False)
