"""What is known about each language: its files, its grammar, and its comments and strings."""


class Language:
    """`comments` and `strings` are the grammar's kinds of node, or regexes if it has no grammar."""

    def __init__(
        self, title: str, endings: str, mark: str, comments: str, strings: str, grammar: str = ""
    ) -> None:
        self.title, self.endings = title, endings.split()
        self.mark = mark  # How a comment is written, with `%s` for its words.
        self.comments, self.strings, self.grammar = comments, strings, grammar


_C, _HASH, _DASH, _BLOCK, _TAG = "// %s", "# %s", "-- %s", "/* %s */", "<!-- %s -->"
_SCRIPT = "string_fragment, regex_pattern"
_CONTENT, _TWO = "string_content", "line_comment, block_comment"
_QUOTED = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_HASHED, _STARRED = r"(?:^|[ \t])#.*", r"/\*(?s:.*?)\*/"

# The first ending is the usual one. One without a dot is a file's whole name.
# fmt: off
LANGUAGES = {
    "typescript": Language("TypeScript", ".ts .tsx .mts .cts", _C, "comment", _SCRIPT, "typescript"),
    "javascript": Language("JavaScript", ".js .jsx .mjs .cjs", _C, "comment", f"{_SCRIPT}, jsx_text", "javascript"),
    "python": Language("Python", ".py .pyi", _HASH, "comment", _CONTENT, "python"),
    "go": Language("Go", ".go", _C, "comment", "interpreted_string_literal_content, raw_string_literal_content, rune_literal", "go"),
    "rust": Language("Rust", ".rs", _C, _TWO, f"{_CONTENT}, char_literal", "rust"),
    "java": Language("Java", ".java", _C, _TWO, "string_fragment, multiline_string_fragment, character_literal", "java"),
    "kotlin": Language("Kotlin", ".kt .kts", _C, "line_comment, multiline_comment", _CONTENT, "kotlin"),
    "csharp": Language("C#", ".cs", _C, "comment", f"{_CONTENT}, string_literal_content, verbatim_string_literal, raw_string_content", "csharp"),
    "cpp": Language("C++", ".cpp .cc .cxx .hpp .hh .hxx .h .cu .mm", _C, "comment", f"{_CONTENT}, raw_string_content, character", "cpp"),
    "c": Language("C", ".c .h", _C, "comment", f"{_CONTENT}, character", "c"),
    "ruby": Language("Ruby", ".rb .rake gemfile rakefile", _HASH, "comment", f"{_CONTENT}, heredoc_content", "ruby"),
    "swift": Language("Swift", ".swift", _C, "comment, multiline_comment", "line_str_text, multi_line_str_text, raw_str_end_part", "swift"),
    "php": Language("PHP", ".php", _C, "comment", f"{_CONTENT}, nowdoc_string", "php"),
    "shell": Language("shell", ".sh .bash .zsh .bats", _HASH, "comment", f"{_CONTENT}, raw_string, ansi_c_string, heredoc_body", "bash"),
    "scala": Language("Scala", ".scala", _C, "comment, block_comment", "string, interpolated_string", "scala"),
    "dart": Language("Dart", ".dart", _C, "comment, block_comment", "string_literal", "dart"),
    "elixir": Language("Elixir", ".ex .exs", _HASH, "comment", "quoted_content", "elixir"),
    "lua": Language("Lua", ".lua", _DASH, "comment", _CONTENT, "lua"),
    "haskell": Language("Haskell", ".hs", _DASH, "comment, haddock", "string", "haskell"),
    "nix": Language("Nix", ".nix", _HASH, "comment", "string_fragment", "nix"),
    "zig": Language("Zig", ".zig", _C, "comment", _CONTENT, "zig"),
    "solidity": Language("Solidity", ".sol", _C, "comment", "string", "solidity"),
    "powershell": Language("PowerShell", ".ps1 .psm1", _HASH, rf"<#(?s:.*?)#>|{_HASHED}", r""""[^"]*"|'[^']*'"""),
    "r": Language("R", ".r", _HASH, "#.*", _QUOTED),
    "sql": Language("SQL", ".sql", _DASH, f"--.*|{_STARRED}", "'[^']*'"),
    "vue": Language("Vue", ".vue", _TAG, "comment", "text", "html"),
    "svelte": Language("Svelte", ".svelte", _TAG, "comment", "text", "html"),
    "html": Language("HTML", ".html .htm .astro .erb", _TAG, "comment", "text", "html"),
    "css": Language("CSS", ".css .scss .less .sass", _BLOCK, "comment, js_comment", _CONTENT, "css"),
    "terraform": Language("Terraform", ".tf .hcl", _HASH, "comment", "template_literal", "hcl"),
    "yaml": Language("YAML", ".yml .yaml", _HASH, "comment", "", "yaml"),
    "json": Language("JSON", ".json .jsonc", _C, "comment", "", "json"),
    "toml": Language("TOML", ".toml", _HASH, _HASHED, _QUOTED),
    "docker": Language("Dockerfile", "dockerfile containerfile .dockerfile", _HASH, r"^[ \t]*#.*", _QUOTED),
    "make": Language("Makefile", "makefile .mk", _HASH, _HASHED, _QUOTED),
    # Prose is a document's own matter, and the code that it quotes counts as a string.
    "markdown": Language("Markdown", ".md .mdx .markdown", _TAG, r"<!--(?s:.*?)-->", r"^[ \t]*```.*\n(?s:.*?)^[ \t]*```|^~~~.*\n(?s:.*?)^~~~|`[^`\n]+`"),
}
# fmt: on
_TSX = Language("TSX", ".tsx", _C, "comment", f"{_SCRIPT}, jsx_text", "tsx")

SOURCE = "source"
"""Stands for every language but those of `DATA`."""
DATA = ("yaml", "json", "toml", "markdown")
"""The languages that are not meant by "code"."""
PAGES = ("vue", "svelte", "html")
"""The languages whose files hold scripts and styles."""
EMBEDDED = ("typescript", "javascript", "css")

# fmt: off
SPELLINGS = {
    "ts": "typescript", "tsx": "typescript", "js": "javascript", "jsx": "javascript",
    "py": "python", "golang": "go", "rs": "rust", "c#": "csharp", "cs": "csharp", "c++": "cpp",
    "bash": "shell", "sh": "shell", "zsh": "shell", "scss": "css", "yml": "yaml", "md": "markdown",
    "hcl": "terraform", "dockerfile": "docker", "makefile": "make",
}
# fmt: on
_INTERPRETERS = {"python": "python", "node": "javascript", "ruby": "ruby", "sh": "shell"}


def languages_of(path: str, text: str = "") -> "list[str]":
    """The languages that a file may be in. A `.h` has two, and a script is known by its `#!`."""
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    ending = name[name.rfind(".") :] if "." in name else name
    found = [key for key, language in LANGUAGES.items() if ending in language.endings]
    if not found and name.startswith("dockerfile."):
        return ["docker"]
    if not found and text.startswith("#!"):
        first = text[:200].partition("\n")[0]
        return [key for word, key in _INTERPRETERS.items() if word in first][:1]
    return found


def dialects(name: str) -> "list[Language]":
    """TypeScript has a second grammar for JSX, in which `<T>x` is no cast."""
    return [LANGUAGES[name], _TSX] if name == "typescript" else [LANGUAGES[name]]
