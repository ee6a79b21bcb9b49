"""A shell command line as its simple commands."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tree_sitter import Node

_SEPARATORS = str.maketrans(dict.fromkeys(";|&(){}`", "\n"))
_SYNTAX = "'\"`$\\#<>(){}[]!"  # Without these, splitting a line gives what parsing it would.
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!")
_BUILTINS = ("declaration_command", "unset_command")
_EXPANSION_LIMIT = 200  # Nested ones repeat each other's text.
_FIRST_PROGRAM = r"""(?x)
    (?:\s|\(|\#[^\n]*\n|cd\ [^\n&;]{0,300}(?:&&|;|\n)|
       \w+=(?:"[^"]*"|'[^']*'|[^\s"'$`]|\$(?!\())*\s)*+
    (?:[^\s=]{0,200}/)?([A-Za-z][\w.+-]{0,23})(?![^\s;|&)])"""
_parsers: "list[Any]" = []


class Simple:
    """One program with its arguments."""

    __slots__ = ("assignments", "typed", "words")

    def __init__(self, words: "list[str]", typed: "list[str]", assignments: "list[str]") -> None:
        self.words = words  # Without their quotes.
        self.typed = typed
        self.assignments = assignments


def commands_of(line: str) -> "list[Simple]":
    """All that `line` runs. The parser is slow to load, so a plain line does without it."""
    if any(character in line for character in _SYNTAX):
        return simple_commands(line, builtins=True)
    found = []
    for words in word_runs(line):
        start = next((n for n, word in enumerate(words) if word not in _KEYWORDS), len(words))
        end = next((n for n in range(start, len(words)) if "=" not in words[n]), len(words))
        found.append(Simple(words[end:], words[end:], words[start:end]))
    return found


def word_runs(line: str) -> "list[list[str]]":
    """The words between separators, with no regard for quotes."""
    bare = line.replace("\\\n", " ").replace("'", "").replace('"', "")
    return [words for part in bare.translate(_SEPARATORS).split("\n") if (words := part.split())]


def pipelines(line: str) -> "list[str]":
    """The text of each pipeline, with `'` for what is quoted.

    This and `first_program` are for the sweep, which sees every call and would take half as
    long again with the parser. The hook's common path uses neither: `re` is slow to import.
    """
    import re

    return re.split(r"&&|\|\||[;\n]", re.sub(r"""(?s)<<.*|'[^']*'|"[^"]*\"""", "'", line))


def first_program(line: str) -> str:
    """The first program's name, past any comments, `cd` and assignments."""
    import re

    found = re.match(_FIRST_PROGRAM, line[:2000])
    return found[1] if found else ""


def simple_commands(line: str, builtins: bool = False) -> "list[Simple]":
    """Every simple command in `line`, in order, with wrappers such as `sudo` left in place."""
    source = line.encode("utf-8", "replace")
    found, by_end, pending = [], {}, [_parser().parse(source).root_node]
    while pending:
        node = pending.pop()
        kind, children = node.type, node.children
        pending.extend(reversed(children))
        if kind == "command":
            parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
            assignments = [_word(c, source) for c in children if c.type == "variable_assignment"]
            command = by_end[node.end_byte] = Simple([], [], assignments)
            found.append(command)
        elif builtins and kind in _BUILTINS:
            parts, command = children, Simple([], [], [])
            found.append(command)
        elif kind == "file_redirect" and (body := node.parent.child_by_field_name("body")):
            # The grammar takes the arguments that follow a redirection for more of its targets.
            parts = node.children_by_field_name("destination")[1:]
            command = by_end.get(body.end_byte) or Simple([], [], [])
        else:
            continue
        command.words += [_word(part, source) for part in parts]
        command.typed += [_text(part, source) for part in parts]
    return found


def _parser() -> "Any":
    if not _parsers:
        from plasticity.runtime.native import load

        core, bash = load("tree_sitter", "_binding"), load("tree_sitter_bash", "_binding")
        _parsers.append(core.Parser(core.Language(bash.language())))
    return _parsers[0]


def _text(node: "Node", source: bytes) -> str:
    return source[node.start_byte : node.end_byte].decode("utf-8", "replace")


def _word(node: "Node", source: bytes) -> str:
    kind = node.type
    if kind in ("command_name", "concatenation", "variable_assignment"):
        return "".join([_word(child, source) for child in node.children])
    if kind.endswith(("substitution", "expansion")):
        end = min(node.end_byte, node.start_byte + _EXPANSION_LIMIT)
        return source[node.start_byte : end].decode("utf-8", "replace")
    text = _text(node, source)
    if kind == "string":
        parts = text[1:-1].split("\\\\")
        for escaped in '"$`':
            parts = [part.replace("\\" + escaped, escaped) for part in parts]
        return "\\".join(parts)
    if kind == "raw_string":
        return text[1:-1]
    if kind == "ansi_c_string":
        return text[2:-1].replace("\\n", "\n").replace("\\'", "'")
    return text.replace("\\", "") if kind == "word" else text
