"""A shell command line as its simple commands: their words, input, folder and order."""

from plasticity.runtime.shell.flow import Flow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tree_sitter import Node

UNKNOWN = "\0"  # Stands in a word before each expansion whose value only the shell knows.

_SEPARATORS = str.maketrans(dict.fromkeys(";|&(){}`", "\n"))
_SYNTAX = set("'\"`$\\#<>(){}[]!")  # Without these, splitting a line gives what parsing it would.
_KEYWORDS = {"if", "for", "while", "until", "case"}
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", ";": ";", "&": "&"}
_BUILTINS = ("declaration_command", "unset_command", "test_command")
_PLAIN_WORDS = ("word", "command_name", "number")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_OWN_SHELL = ("subshell", "function_definition", *_SUBSTITUTIONS)
_GROUPS = ("compound_statement", "if_statement", "for_statement", "while_statement")
_EXPANSION_LIMIT = 200  # Nested ones repeat each other's text.
_EXPORT_LIMIT = 50
_VALUE_LIMIT = 20_000  # `A=$A$A` doubles.
_QUOTED = r"""(?:"[^"\n]*"|'[^'\n]*'|[0-9]?>&[0-9]|[^\n"'%s])*+"""
_HEREDOC = (
    r"""(?ms)(?<!<)(<<-?[ \t]*["'\\]?(\w+)["']?)"""
    rf"({_QUOTED % ';&|'})({_QUOTED % ';'});?([^\n]*)(\n.*?^\t*\2$)"
)
_parsers: "list[Any]" = []


class TooComplex(Exception):
    """The line holds more than can be examined in good time."""


class Simple:
    """One program with its arguments."""

    folder = ""
    """Where it runs, from where the line starts."""
    stdin: "str | None" = None
    """Its input, if the line spells that out."""
    source: "Simple | None" = None
    """The command that is piped into it."""
    outer: "Simple | None" = None
    """The command that takes its output as a word."""
    joined_by = ";"
    """The operator before it."""
    bit = after = 0
    """`after` holds the `bit` of each command that must pass for this one to run."""
    exported: "tuple[str, ...]" = ()
    """The settings that the line has exported before it."""
    hidden = False
    """Whether the line can succeed though this fails."""

    def __init__(self, words: "list[str]", assignments: "list[str] | None" = None) -> None:
        self.words = words  # Without their quotes.
        self.typed = list(words)
        self.assignments = assignments or []
        self.redirects: list[tuple[str, str]] = []  # `<`, `>`, `>>` or `2>`, and the file.

    @property
    def output(self) -> "str | None":
        """What it prints, if the line spells that out."""
        name, *words = self.words or [""]
        if name in ("cat", "tee"):
            return self.stdin if name == "tee" or words in ([], ["-"]) else None
        if name == "echo":
            flags = words.pop(0) if words[:1] in (["-n"], ["-e"], ["-ne"], ["-en"]) else ""
            text = " ".join(words) + ("" if "n" in flags else "\n")
            return _unescaped(text) if "e" in flags else text
        if name == "printf" and words:
            form, values = _unescaped(words[0]), words[1:]
            if (count := form.count("%")) != form.count("%s"):
                return None
            rows = [values[at : at + count] for at in range(0, len(values), count or 1)] or [[]]
            return "".join([form % (*row, *[""] * (count - len(row))) for row in rows])
        return "." if name == "pwd" else None


def commands_of(line: str, folder: str = "") -> "list[Simple]":
    """The simple commands of `line` in order, with wrappers such as `sudo` left in place."""
    script = _Script(line.replace(UNKNOWN, ""), folder)
    script.read()
    passed = script.flow.result()
    for command in script.found:
        command.hidden = not passed & command.bit
    return script.found


def simple_commands(line: str) -> "list[Simple]":
    """The commands as they were written: no variable is replaced, and builtins are left out."""
    script = _Script(line, "", expands=False)
    try:
        script.parse()
    except TooComplex:
        return []
    return [command for command in script.found if command.words]


def word_runs(line: str) -> "list[list[str]]":
    """The words between separators, with no regard for quotes."""
    bare = line.replace("\\\n", " ").replace("'", "").replace('"', "")
    return [words for part in bare.translate(_SEPARATORS).split("\n") if (words := part.split())]


def joined(folder: str, path: str) -> str:
    """`path` as seen from `folder`, without `.` and with no needless `..`."""
    if folder and not path.startswith(("/", "~", UNKNOWN)) and path[1:2] != ":":
        path = f"{folder}/{path}"
    parts: list[str] = []
    for part in path.split("/"):
        if part == ".." and parts and parts[-1] not in ("..", "~") and UNKNOWN not in parts[-1]:
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return ("/" if path.startswith("/") else "") + "/".join(parts)


class _Script:
    def __init__(self, line: str, folder: str, expands: bool = True) -> None:
        self.line, self.expands, self.flow = line, expands, Flow(folder)
        self.source = b""
        self.found: list[Simple] = []
        self.variables = {"HOME": ["~"], "PWD": ["."]}  # A loop's variable has several values.
        self.previous = Simple([])  # What a redirection or a pipe that comes next belongs to.
        self.outer: Simple | None = None
        self.exported: tuple[str, ...] = ()

    def read(self) -> None:
        """The parser is slow to load and to run, so a plain line does without it."""
        line = self.line
        if "2>" in line:
            line = _without_idle_redirects(line)
        if _SYNTAX.isdisjoint(line) and _KEYWORDS.isdisjoint(line.split()):
            self._split(line)
        else:
            self.parse()

    def _split(self, line: str) -> None:
        line = line.replace("|&", "|").replace("&&", " \1 ").replace("||", " \2 ")
        for operator in ";|&":
            line = line.replace(operator, f" {operator} ")
        for text in line.split("\n"):
            words: list[str] = []
            for word in [*text.replace("\1", "&&").replace("\2", "||").split(), ""]:
                if word and word not in _OPERATORS:
                    words.append(word)
                    continue
                if words:
                    end = next((n for n, word in enumerate(words) if "=" not in word), len(words))
                    self._finish(self._begin(Simple(words[end:], words[:end])))
                    words = []
                if word:
                    self.flow.join(word)

    def parse(self) -> None:
        root = self._tree(self.line)
        if root.has_error and "<<" in self.line:
            import re

            # The grammar allows little after a heredoc's opening, so move that out of its way.
            root = self._tree(re.sub(_HEREDOC, r"\3 \1 \4\6\n\5", self.line))
        try:
            self._walk(root)
        except RecursionError:
            raise TooComplex from None

    def _tree(self, line: str) -> "Node":
        if not _parsers:
            from plasticity.runtime.native import load

            core, bash = load("tree_sitter", "_binding"), load("tree_sitter_bash", "_binding")
            _parsers.append(core.Parser(core.Language(bash.language())))
        self.source = line.encode("utf-8", "replace")
        return _parsers[0].parse(self.source).root_node  # type: ignore[no-any-return]

    def _walk(self, node: "Node") -> None:
        """In the order of the text, as the grammar's nesting of lists and pipes is not bash's."""
        kind = node.type
        if kind in _OPERATORS:
            self.flow.join(_OPERATORS[kind])
        elif kind == "command" or (kind in _BUILTINS and self.expands):
            self._command(node)
        elif kind == "variable_assignment":
            self._finish(self._begin(Simple([], [self._word(node)])))
        elif kind.endswith("_redirect"):
            self._redirect(node, self.previous)
        elif kind in _SUBSTITUTIONS:
            self._word(node)
        elif kind in _OWN_SHELL or kind in _GROUPS:
            self.flow.start()
            inner = self._group(node)
            self.flow.end(0 if kind == "function_definition" else inner.result(), inner.exits)
        elif kind == "then":
            self.flow.sure = self.flow.result()
        else:
            if kind in ("else_clause", "elif_clause"):
                self.flow = Flow(self.flow.folder)
            elif kind == "redirected_statement" and not node.child_by_field_name("body"):
                self._begin(Simple([]))
            for child in node.children:
                self._walk(child)
            if kind == "negated_command":
                self.flow.last = 0

    def _group(self, node: "Node") -> Flow:
        outer, self.flow = self.flow, Flow(self.flow.folder, self.flow)
        children = node.children
        if node.type == "for_statement" and (name := node.child_by_field_name("variable")):
            values = [self._word(value) for value in node.children_by_field_name("value")]
            self.variables[self._text(name)], children = values, children[-1:]
        for child in children:
            self._walk(child)
        inner, self.flow = self.flow, outer
        if node.type not in _OWN_SHELL:
            outer.folder = inner.folder
        return inner

    def _begin(self, command: Simple) -> Simple:
        flow = self.flow
        flow.start()
        command.bit, command.after = 1 << len(self.found), flow.sure | flow.chain
        command.folder, command.outer, command.joined_by = flow.folder, self.outer, flow.operator
        command.exported = self.exported
        if flow.operator == "|":
            command.source, command.stdin = self.previous, self.previous.output
        self.found.append(command)
        self.previous = command
        return command

    def _command(self, node: "Node") -> None:
        command = self._begin(Simple([]))
        for child in node.children:
            if (kind := child.type).endswith("_redirect"):
                self._redirect(child, command)
            elif kind == "variable_assignment" and node.type == "command":
                command.assignments.append(self._word(child))
            elif kind == "subshell":
                self._group(child)
            else:
                self._add(command, child)
        self._finish(command)

    def _add(self, command: Simple, node: "Node") -> None:
        text = self._text(node)
        if _SYNTAX.isdisjoint(text) and node.type in _PLAIN_WORDS:  # As most are.
            command.words.append(text)
            command.typed.append(text)
            return
        words = [word := self._word(node)]
        if self.expands and text[:1] == "$" and text[1:2] not in "('" and UNKNOWN not in word:
            words = word.split()
        elif self.expands and node.type == "concatenation" and '"' not in text and "'" not in text:
            words = _unbraced(word)
        for name, values in self.variables.items():
            for mark in (f"{UNKNOWN}${{{name}}}", f"{UNKNOWN}${name}") if values[1:] else ():
                if mark in words[0] if words else False:
                    words = [words[0].replace(mark, value) for value in values]
        command.words += words
        command.typed += [text] * len(words)

    def _finish(self, command: Simple) -> None:
        """Take in what the command does to the shell itself."""
        flow, (name, *words) = self.flow, command.words or [""]
        if name in ("cd", "pushd", "popd"):
            place = next((word for word in words if word not in ("-P", "-L", "--")), "~")
            if name == "popd" or place == "-":
                moved = [c for c in self.found[:-1] if c.words[:1] in (["cd"], ["pushd"])]
                flow.folder = moved[-1].folder if moved else UNKNOWN
            else:
                flow.folder = joined(flow.folder, place)
        elif name == "set":
            flow.settings += " " + " ".join(words).replace("-o errexit", "-e")
        elif name in ("", "export", "local", "readonly", "declare"):
            if name == "export":
                self.exported = (*self.exported, *words)[-_EXPORT_LIMIT:]
            for assignment in words or command.assignments:
                variable, equals, value = assignment.partition("=")
                known = equals and len(value) < _VALUE_LIMIT and value[:1] != "("
                self.variables[variable.rstrip("+")] = (
                    [value] if known and "+" not in variable else []
                )
        flow.end(command.bit, name in ("exit", "return", "false") and words != ["0"])

    def _redirect(self, node: "Node", command: Simple) -> None:
        if node.type == "herestring_redirect":
            command.stdin = self._word(node.children[-1]) + "\n"
        elif node.type == "heredoc_redirect":
            self._heredoc(node, command)
        elif targets := node.children_by_field_name("destination"):
            operator = self.source[node.start_byte : targets[0].start_byte].decode().strip()
            target = self._word(targets[0])
            if not operator.endswith("&") and not target.startswith("/dev/"):
                command.redirects.append((operator.lstrip("&1").rstrip("|"), target))
            # The grammar takes the arguments that follow a redirection for more of its targets.
            for argument in targets[1:]:
                self._add(command, argument)

    def _heredoc(self, node: "Node", command: Simple) -> None:
        parts = {child.type: child for child in node.children}
        opening = self.source.find(b"<<", node.start_byte)
        if self.source.endswith(b" - ", 0, opening) and command.words[-1:] != ["-"]:
            command.words.append("-")  # The grammar drops it.
            command.typed.append("-")
        if (body := parts.get("heredoc_body")) and (start := parts.get("heredoc_start")):
            quoted = not self._text(start).replace("_", "").isalnum()
            text = self._text(body) if quoted else self._interpolated(body, 0)
            if "<<-" in parts:
                text = "\n".join([row.lstrip("\t") for row in text.split("\n")])
            command.stdin = text
        for argument in node.children_by_field_name("argument"):
            self._add(command, argument)
        for child in node.children:
            if child.type not in ("heredoc_body", "string", "concatenation"):
                self._walk(child)

    def _text(self, node: "Node") -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def _word(self, node: "Node") -> str:
        kind = node.type
        if kind == "word":
            return self._text(node).replace("\\", "")
        if kind in ("command_name", "concatenation", "variable_assignment"):
            return "".join([self._word(child) for child in node.children])
        if kind.endswith(("substitution", "expansion")):
            return self._expanded(node)
        if kind == "string":
            return self._interpolated(node, 1)
        text = self._text(node)
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return _unescaped(text[2:-1])
        for child in node.children:  # An array or a test may hold a substitution.
            self._word(child)
        return text

    def _interpolated(self, node: "Node", quotes: int) -> str:
        """The text of a string in double quotes, or of a heredoc."""
        text, at = "", node.start_byte + quotes
        for child in node.children:
            if child.type.endswith(("substitution", "expansion")):
                raw = self.source[child.start_byte : child.end_byte]
                start = child.end_byte - len(raw.lstrip())  # It may take in the space before it.
                text += _unquoted(self.source[at:start]) + self._expanded(child)
                at = child.end_byte
        return text + _unquoted(self.source[at : node.end_byte - quotes])

    def _expanded(self, node: "Node") -> str:
        end = min(node.end_byte, node.start_byte + _EXPANSION_LIMIT)
        text = self.source[node.start_byte : end].decode("utf-8", "replace").lstrip()
        value = None
        if node.type in _SUBSTITUTIONS:
            previous, outer, count = self.previous, self.outer, len(self.found)
            self.outer = previous
            self._group(node)
            if text[0] in "$`" and len(self.found) == count + 1:
                value = self.previous.output
            self.previous, self.outer = previous, outer
            value = value and value.rstrip("\n")
        elif len(values := self.variables.get(text.strip("${}"), [])) == 1:
            value = values[0]
        else:
            for child in node.children:
                self._word(child)
        if not self.expands:
            return text
        return UNKNOWN + text if value is None else value


def _without_idle_redirects(line: str) -> str:
    """Without a `2>&1` or `2>/dev/null` that ends a command, as it changes nothing that we read."""
    line += "\n"
    for idle in (" 2>&1", " 2>/dev/null"):
        for end in (" |", " &&", ";", "\n"):
            line = line.replace(idle + end, end)
    return line


def _unquoted(data: bytes) -> str:
    if "\\" not in (text := data.decode("utf-8", "replace")):
        return text
    parts = text.split("\\\\")
    for escaped, plain in (('\\"', '"'), ("\\$", "$"), ("\\`", "`"), ("\\\n", "")):
        parts = [part.replace(escaped, plain) for part in parts]
    return "\\".join(parts)


def _unescaped(text: str) -> str:
    return text.replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'")


def _unbraced(word: str) -> "list[str]":
    """`a.{c,h}` is two words."""
    start, _, rest = word.partition("{")
    choices, closed, end = rest.partition("}")
    if not closed or "," not in choices or UNKNOWN in word:
        return [word]
    return [start + choice + end for choice in choices.split(",")]
