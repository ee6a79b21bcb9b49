"""Splits an instruction file's Markdown into passages, each with the headings that frame it."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from plasticity.rules.instructions import wording

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode as Node

_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)
_TAG_LINE = re.compile(r"(?m)^<(/?)([A-Za-z][\w-]*)(?: [^<>\n]*)?>$")
_TYPED_BULLET = re.compile(r"(?m)^([ \t]*)[•◦▪●–][ \t]+")
_CHECKBOX = re.compile(r"^\[[ xX]\] +")
_LINK = re.compile(r"@\S+|\[[^\]]*\]\([^)]*\)|<?https?://\S+")
_LABEL = re.compile(r"(?:[^\w\s*]+ *)?(\*\*|__)[^*]{1,80}\1:?")
_POINTS_DOWN = re.compile(r"(?:[:：]\W*|\b(?:following|these|below)\b[^.]*\.?)$", re.I)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[ei]\.[ge]\.)\**\s+(?=\W*[A-Z])")
_GOES_ON = re.compile(r"[a-z(`\d]|(?:Except|Unless|But|However|Otherwise|Instead|This|That|It)\b")
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "fish", "powershell", "pwsh", "cmd")
_COMMAND_LINE = re.compile(r"(?:\w+=\S* +)*[a-z./][\w./-]*(?: [^`{}]*)?")
_COUNTER_EXAMPLE = re.compile(r"(?i)#.*(?:\b(?:wrong|bad|never|not|don't|avoid|incorrect)\b|❌)")
_USE_COLUMN = re.compile(
    r"\W*(?:use|do|prefer(?:red)?|right|correct|good|instead)\b(?! of)|✅", re.I
)
_COMMANDS_IN_A_RULE = 6  # A longer block is a reference, and no one duty.
_LEAD_IN_WORDS = 8
_NEAREST = 2  # Frames that are kept whatever they say, as no list of headings is complete.
_LISTS = ("bullet_list", "ordered_list")
_LABEL_LEVEL = 7  # A line in bold is a heading below all others.


class FilePassage(NamedTuple):
    line: int
    """Counted from 1."""
    last_line: int
    words: str
    frames: tuple[str, ...]
    """The headings and lead-ins above it that may give it its sense, outermost first."""
    is_directive: bool

    @property
    def text(self) -> str:
        """As it must be said on its own: "Push to main" under "Never" cannot lose that word."""
        return ": ".join([*self.frames, self.words])

    @property
    def is_link(self) -> bool:
        return bool(_LINK.fullmatch(self.words))


def passages(text: str) -> list[FilePassage]:
    """All of the prose, in order. Comments are left out, as the hosts leave them out."""
    text = _TYPED_BULLET.sub(r"\1- ", _COMMENT.sub(lambda found: blanked(found[0]), text))
    # Prompts are often sectioned by tags, which then frame their lines as headings do.
    text = _TAG_LINE.sub(lambda tag: "######" if tag[1] else f"###### {tag[2]}", text)
    return list(_Document(_parse(text)).passages())


def blanked(text: str) -> str:
    """Only its line ends, so that later lines keep their numbers."""
    return "\n" * text.count("\n")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # People indent prose far more often than they write code without a fence.
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "inline"])


def _parse(text: str) -> "list[Node]":
    from markdown_it.tree import SyntaxTreeNode

    tokens, lines = _parser().parse(text), text.split("\n")
    if tokens and (last := tokens[-1]).type == "fence" and last.map:
        start, end = last.map
        if end - start == 1 or not lines[end - 1].strip().startswith(last.markup):
            lines[start] = ""  # A fence that never closes would hide the rest of the file.
            tokens = _parser().parse("\n".join(lines))
    return SyntaxTreeNode(tokens).children


class _Document:
    def __init__(self, blocks: "list[Node]") -> None:
        self._blocks = blocks
        self._headings: dict[int, str] = {}
        headings = [block for block in blocks if block.type == "heading"]
        tops = [heading for heading in headings if heading.tag == "h1"]
        is_title = len(tops) == 1 < len(headings) and tops[0] is headings[0]
        self._title = tops[0] if is_title else None

    def passages(self) -> Iterator[FilePassage]:
        return self._read(self._blocks, ())

    def _read(self, blocks: "Sequence[Node]", outer: tuple[str, ...]) -> Iterator[FilePassage]:
        lead_in: tuple[str, ...] = ()
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            frames = (*self._headings.values(), *outer, *lead_in)
            lead_in = ()
            if block.type == "heading":
                yield from self._heading(block, following, int(block.tag[1]))
            elif block.type == "paragraph":
                words = _words(block)
                introduces = following is not None and following.type in (*_LISTS, "table")
                if introduces and _LABEL.fullmatch(words) and not words.rstrip("*_").endswith("."):
                    yield from self._heading(block, following, _LABEL_LEVEL)
                    continue
                if self._headings.pop(_LABEL_LEVEL, None):
                    frames = (*self._headings.values(), *outer)
                found = list(_paragraph(block, frames, following))
                if introduces and _leads_in(found[-1].words):
                    *said, last = _SENTENCE_END.split((whole := found.pop()).words)
                    lead_in = (_bare(last),)
                    if rest := " ".join(said) or (wording.is_whole_rule(last) and last):
                        found.append(_passage(_span(block), rest, whole.frames))
                yield from found
            elif block.type in _LISTS:
                for item in block.children:
                    yield from _item(item, frames)
            elif block.type == "table":
                yield from _rows(block, frames)
            elif block.type == "blockquote":
                yield from self._read(block.children, outer)

    def _heading(
        self, block: "Node", following: "Node | None", level: int
    ) -> Iterator[FilePassage]:
        words = _bare(_words(block))
        self._headings = {n: heading for n, heading in self._headings.items() if n < level}
        frames = tuple(self._headings.values())
        if wording.is_whole_rule(words):
            yield _passage(_span(block), words, frames, True)
        elif (commands := _commands(following)) and following:
            span = _span(block)[0], _span(following)[1]
            duty = wording.forbids(words) or (wording.is_condition(words) and wording.binds(words))
            yield _passage(span, f"Run {commands}", (*frames, words), duty)
        if words and (block is not self._title or wording.binds(words)):
            self._headings[level] = words


def _passage(
    span: tuple[int, int], words: str, frames: tuple[str, ...], directive: bool | None = None
) -> FilePassage:
    if directive is None:
        directive = wording.directs(words) or wording.is_foreign(words)
        directive = directive or any(map(wording.forbids, frames[-1:]))
    telling = [frame for frame in frames if not wording.says_nothing(frame)]
    outer = (f for f in telling[:-_NEAREST] if wording.forbids(f) or wording.is_condition(f))
    kept = (*outer, *telling[-_NEAREST:])
    return FilePassage(*span, words, kept, directive and not _LINK.fullmatch(words))


def _paragraph(
    block: "Node", frames: tuple[str, ...], following: "Node | None"
) -> Iterator[FilePassage]:
    """One passage, unless it is a list that was typed without bullets."""
    first, last = _span(block)
    lines = [line.strip() for line in block.children[0].content.split("\n")]
    if any(map(_GOES_ON.match, lines[1:])) or not all(map(_stands_alone, lines[:-1])):
        lines = [" ".join(lines)]
    for number, words in enumerate(lines[:-1], first):
        if words.rstrip("*").endswith(":"):
            frames = (*frames, _bare(words))
        else:
            yield _passage((number, number), words, frames)
    words, directive = lines[-1], None
    if following and (commands := _commands(following)) and _leads_to_code(words):
        directive = wording.directs(words) or (wording.is_condition(words) and wording.binds(words))
        words, last = _with_commands(words, commands), _span(following)[1]
    yield _passage((first + len(lines) - 1, last), words, frames, directive or None)


def _leads_in(words: str) -> bool:
    """Above a list, a few words with no full stop are its heading, however they are typed."""
    unended = len(words.split()) <= _LEAD_IN_WORDS and not words.rstrip("*_").endswith((".", "`"))
    return bool(_POINTS_DOWN.search(words)) or (unended and ":" not in words)


def _stands_alone(line: str) -> bool:
    """A wrapped line is long, and seldom ends where its sentence does."""
    return len(line) < 60 or line.rstrip("*_").endswith((".", "!", ":", "。"))


def _item(item: "Node", frames: tuple[str, ...]) -> Iterator[FilePassage]:
    own, nested = "", [inner for b in item.children if b.type in _LISTS for inner in b.children]
    for block in item.children:
        if block.type in ("paragraph", "heading"):
            own = f"{own} {_words(block)}".strip()
        elif commands := _commands(block):
            own = _with_commands(own, commands)
    own = _CHECKBOX.sub("", own)
    is_label = _LABEL.fullmatch(own) and not wording.is_whole_rule(own)
    if nested and (is_label or _POINTS_DOWN.search(own) or not wording.directs(own)):
        if wording.is_whole_rule(own):
            yield _passage((_span(item)[0],) * 2, own, frames, True)
        for inner in nested:
            yield from _item(inner, (*frames, _bare(own)) if own else frames)
    elif own:
        # What is listed under a rule may be its exceptions, so it stays with it.
        below = [f"  - {found.text}" for inner in nested for found in _item(inner, ())]
        words = "\n".join([own, *below])
        yield _passage(_span(item), words, frames, wording.is_listed_directive(words, frames))


def _rows(table: "Node", frames: tuple[str, ...]) -> Iterator[FilePassage]:
    head, *rows = [row for part in table.children for row in part.children]
    titles = [_bare(_words(cell)) for cell in head.children]
    banned = [t for t in titles if wording.forbids(t) or t.lower() in ("instead of", "not")]
    wanted = [title for title in titles if title not in banned and _USE_COLUMN.match(title)]
    for row in rows:
        cells = dict(zip(titles, map(_words, row.children), strict=False))
        cells = {title: cell for title, cell in cells.items() if cell.strip("-–— ")}
        binding = bool(banned) or any(map(wording.binds, [*titles, *frames[-1:]]))
        # A table of commands says what each does in the imperative, which is no order.
        binding = binding or any(map(wording.obliges, cells.values()))
        parts = []
        if len(banned) == len(wanted) == 1 and cells.keys() >= {*banned, *wanted}:
            use, ban = cells.pop(wanted[0]), cells.pop(banned[0])
            parts.append(f"{use if wording.directs(use) else f'Use {use}'}, not {ban}")
        parts += [
            cell if wording.says_nothing(title) else f"{title}: {cell}"
            for title, cell in cells.items()
        ]
        if parts:
            words = ". ".join(part.rstrip(".") for part in parts)
            yield _passage(_span(row), words, frames, binding)


def _commands(block: "Node | None") -> str:
    """The command lines of a short shell block, as code spans."""
    if block is None or block.type != "fence" or block.info.strip().lower() not in _SHELLS:
        return ""
    lines = block.content.replace("\\\n", " ").split("\n")
    if _COUNTER_EXAMPLE.search(block.content):
        return ""  # It shows the wrong way beside the right one.
    lines = [" ".join(re.sub(r"(?:^|\s)#.*|^\s*\$ ", "", line).split()) for line in lines]
    lines = list(filter(None, lines))
    if len(lines) > _COMMANDS_IN_A_RULE or not all(map(_COMMAND_LINE.fullmatch, lines)):
        return ""
    either = re.search(r"(?im)^\s*# *or\b", block.content)
    return (" or " if either else " and ").join(f"`{line}`" for line in lines)


def _leads_to_code(words: str) -> bool:
    return bool(_POINTS_DOWN.search(words)) or "`" not in words


def _with_commands(words: str, commands: str) -> str:
    unended = re.sub(r"[:.]([*_]*)$", r"\1", words)
    return f"{unended}: {commands}" if words else commands


def _words(block: "Node") -> str:
    return " ".join(block.children[0].content.split()) if block.children else ""


def _bare(heading: str) -> str:
    return heading.replace("**", "").strip("#*:： ")


def _span(block: "Node") -> tuple[int, int]:
    start, end = block.map or (0, 1)
    return start + 1, end
