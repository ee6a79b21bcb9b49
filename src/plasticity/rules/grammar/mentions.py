"""Finds the commands, flags, files and branches that a rule names, and gives each a token."""

import re
from typing import NamedTuple

from plasticity.rules.grammar.vocabulary import any_of, has, is_a, phrase, vocabulary
from plasticity.rules.repository import Repository
from plasticity.runtime.shell.families import is_program

COMMAND, WORD, FLAG, PATH, BRANCH, ACTIVITY, TASK, QUOTE = "CWFPBATQ"
TOKEN = re.compile(r"\b([CWFPBATQ])(\d+)\b")

_QUOTED = re.compile(r"""(`+)(.+?)\1|"([^"\n]+)"|(?<!\w)'([^\s'][^\n]*?)'(?!\w)""")
_PLACEHOLDER = re.compile(r"<[^<>]+>|\{[^{},]+\}|\[[^\[\]]+\]")
_BARE = re.compile(r"(?<![\w\0])[\w.*~/@+-](?:[\w.*/@:=+-]*[\w*/])?")
_COMMAND_LIKE = re.compile(r"(?:[A-Z_]+=\S* )*[a-z.][\w./+-]*(?: [^\s(){};]+)*")
_PRODUCTS = re.compile(r"(?:node|next|nuxt|vue|react|three|d3|express|nest|chart)\.js", re.I)
_CONTRACTIONS = {
    r"\bcan'?t\b": "cannot",
    r"\bwon't\b": "will not",
    r"\bdont\b": "do not",
    r"n't\b": " not",
    r"'re\b": " are",
    r"'ve\b": " have",
    r"'ll\b": " will",
    r"\bi'm\b": "i am",
    r"\b(it|that|there)'s\b": r"\1 is",
    r"\b(e\.g|eg|i\.e)\b\.?[,:]?": "such as",
    r"\betc\.(?! [A-Z])": "etc",
    r" & |\band/or\b": " and ",
}
_ALIASES = {"ripgrep": "rg"}
_LIST = r"P#(?:(?:,|,? and|,? or) (?:the |any )?P#)*"


class Mention(NamedTuple):
    kind: str
    said: str
    """As the rule has it."""
    values: tuple[str, ...]
    """Commands, flags, globs or branches."""
    name: str = ""
    """Its entry in the vocabulary, if it was named by what it is."""
    exempt: tuple[str, ...] = ()

    @property
    def is_folder(self) -> bool:
        return all(glob.endswith(("/", "/**", "/*")) for glob in self.values)


class Mentions:
    """One rule's tokens."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._all: list[Mention] = []

    def of(self, text: str, kinds: str) -> list[Mention]:
        return [self._all[int(n)] for kind, n in TOKEN.findall(text) if kind in kinds]

    def values(self, text: str, kinds: str) -> list[str]:
        return list(dict.fromkeys(v for found in self.of(text, kinds) for v in found.values))

    def spelled(self, text: str) -> str:
        """`text` with each token's own words back in its place."""
        return TOKEN.sub(lambda token: self._all[int(token[2])].said, text)

    def _token(self, kind: str, said: str, *values: str, **more: object) -> str:
        self._all.append(Mention(kind, said, values or (said,))._replace(**more))  # type: ignore[arg-type]
        return f"{kind}{len(self._all) - 1}"

    def tag_literals(self, text: str) -> str:
        """Lower-case text in which whatever was written out, such as `a.py`, is a token."""
        git = has(
            r"commit~|push~|merge~|rebase~|branch\w*|force-\w+|prs?|pull requests?|checked out|git",
            text.lower(),
        )
        # A NUL marks each token until the rest is in lower case.
        text = _QUOTED.sub(lambda found: f"\0{self._quoted(found, git)}", text.replace("\0", " "))
        text = re.sub(
            r"\*\*(?![/*])(?<![/*]\*\*)|(?<![\w/*])[*_]+(?=\w[^/]*?\w[*_]+(?:\W|$))", "", text
        )
        text = re.sub(r"(?<=[A-Za-z]{2})[*_]+(?=[\s,:]|\.?$)", "", text)
        text = self._tag_bare(text, git)
        text = re.sub(r"\0([A-Z]\d+)|[^\0]+", lambda part: part[1] or part[0].lower(), text)
        for short, long in _CONTRACTIONS.items():
            text = re.sub(short, long, text)
        return " ".join(re.sub(r"(?<=\d) ?/ ?(?=[A-Z]\d)", " or ", text).split())

    def _quoted(self, found: re.Match[str], git: bool) -> str:
        said = (found[2] or found[3] or found[4]).strip()
        before, after = found.string[: found.start()].lower(), found.string[found.end() :].lower()
        if re.fullmatch(r"--?[A-Za-z][\w-]*(?:[ =]\S+)*", said):
            return self._token(FLAG, said, _typed(said))
        if re.match(r" (?:skill|(?:sub)?agent)\b", after):  # The shell never runs one.
            return self._token(QUOTE, said)
        branch = is_a(r"(origin/)?%trunk|(release|hotfix)[/-]\S*", said)
        if git and (branch or (after.startswith(" branch") and " " not in said)):
            return self._token(BRANCH, said, _PLACEHOLDER.sub("*", said.removeprefix("origin/")))
        if re.search(r"(?:ending (?:in|with)|suffix(?:ed)?(?: with)?) $", before):
            return self._token(PATH, said, f"*{said.lstrip('*')}")
        if globs := self._globs(said, after):
            return self._token(PATH, said, *globs)
        command = _typed(said.removeprefix("$ "))
        if _COMMAND_LIKE.fullmatch(command):
            first, *rest = re.sub(r"^(?:[A-Z_]+=\S* )+", "", command).split()
            known = is_program(first) and (bool(rest) or not is_a("%everyday", first))
            if known or (
                rest
                and ("/" in first or first.endswith(".py") or any(word[0] == "-" for word in rest))
            ):
                return self._token(COMMAND, said, *_chained(command))
            if found[2] and not is_a("%keyword", first):
                return self._token(WORD, said, *_chained(command))
        return self._token(QUOTE, said)

    def _globs(self, said: str, after: str, quoted: bool = True) -> list[str]:
        """The files that one word names, if it does."""
        path = _PLACEHOLDER.sub("*", said).removeprefix("./").replace("...", "**")
        if not re.fullmatch(r"[\w.*/~{},+-]+", path) or not re.search(r"\w", path):
            return []
        name, repository = path.rstrip("/").rpartition("/")[2], self._repository
        if (
            is_a(r"(\.(?!env|git)[a-z]+)?\.%extension", path)
            and not is_a(r"\.\w+rc\..*|\.[\w-]+\.(ya?ml|json|toml)", path)
            and not is_a("%well_known", path)
        ):
            return [f"*{path}"]
        is_file = is_a(r".*\.%extension|%well_known", name.lower()) and (
            quoted or (("." in name or name[0].isupper()) and not _PRODUCTS.fullmatch(name))
        )
        called_folder = bool(re.match(r" (?:folder|director|dir\b|tree\b)", after))
        if "/" in path:
            plain = quoted or is_file or path.endswith("/") or "*" in path or said.startswith("./")
            if not (plain or path in repository.folders or path in repository.files):
                return []
        elif not is_file and not re.match(r"\*.*\.\w+$", path):
            is_there = quoted and not is_program(path) and self._exists(path)
            if not (is_there or (quoted and called_folder)):
                return []
        is_folder = (quoted or "/" in path) and path in repository.folders
        if (called_folder or is_folder) and path[-1] not in "/*":
            path += "/"
        return [path]

    def _exists(self, path: str) -> bool:
        return path in self._repository.folders or path in self._repository.names

    def _tag_bare(self, text: str, git: bool) -> str:
        """Tag what was written with no backticks."""
        tagged, at = "", 0
        while word := _BARE.search(text, at):
            said, end = word[0], word.end()
            before, after = text[: word.start()].lower(), text[end:].lower()
            if globs := self._globs(said, after, quoted=False):
                if said.startswith("./") and (longer := self._command_end(text, end)) > end:
                    token, end = self._token(COMMAND, text[word.start() : longer]), longer
                else:
                    token = self._token(PATH, said, *globs)
            elif re.fullmatch(r"--[A-Za-z][\w=-]+|-[A-Za-z]{1,3}", said):
                token = self._token(FLAG, said)
            elif git and _is_branch(said.lower(), before, after):
                token = self._token(BRANCH, said, *said.lower().removeprefix("origin/").split("/"))
            elif (
                said[0].isalpha()
                and is_program(_ALIASES.get(said.lower(), said.lower()))
                and not (said.istitle() and said != "Git" and is_a("%english", said.lower()))
                and (
                    (end := self._command_end(text, end, said.lower())) > word.end()
                    or not is_a("%everyday", said.lower())
                )
            ):
                command = _ALIASES.get(said.lower(), said.lower()) + text[word.end() : end]
                token = self._token(
                    COMMAND, command, command.lower() if said.isupper() else command
                )
            else:
                token = ""
            tagged += text[at : word.start()] + (
                f"\0{token}" if token else text[word.start() : end]
            )
            at = end
        return tagged + text[at:]

    def _command_end(self, text: str, at: int, program: str = "") -> int:
        """Where the subcommands and flags that follow a program end."""
        while word := re.match(r" (\./\.\.\.|[\w:=-]*\w|\.(?= |$))", text[at:]):
            said = word[1].lower()
            scripted = text[:at].endswith(" run") or program in ("make", "just", "pnpm", "yarn")
            is_script = scripted and (":" in said or said in self._repository.scripts)
            if not (is_a("%subcommand", said) or is_script or re.match(r"--?\w|\.", said)):
                break
            if program in ("go", "just") and said in ("run", "add", "get", "fix", "commit", "push"):
                break  # As often "just run it" as a command.
            at, program = at + word.end(), ""
        return at

    def tag_names(self, text: str) -> str:
        """Also tag what is named by what it is: "force-push", "the tests", "the lockfile"."""
        known = vocabulary()
        for name, activity in known.activities.items():
            text = self._tag(text, activity.said, ACTIVITY, activity.run, name)
        for name, said in known.tasks.items():
            text = self._tag(text, said, TASK, (f"@{name}",), name)
        for name, thing in known.things.items():
            text = self._tag(text, thing.said, PATH, thing.files, name, thing.exempt)
        text = phrase(r"(the )?(default|protected) branch(es)?").sub(
            lambda found: self._token(BRANCH, found[0], "main", "master"), text
        )
        return self._join_places(text)

    def _tag(
        self,
        text: str,
        said: str,
        kind: str,
        values: tuple[str, ...],
        name: str,
        exempt: tuple[str, ...] = (),
    ) -> str:
        def token(found: re.Match[str]) -> str:
            return self._token(kind, self.spelled(found[0]), *values, name=name, exempt=exempt)

        return phrase(any_of(said)).sub(token, text)

    def _join_places(self, text: str) -> str:
        """Make one token of "the Python files under `src/`"."""
        text = phrase(r"(P#) (folders?|director(y|ies)|dir|tree|files?)").sub(r"\1", text)
        text = phrase(r"files? (ending (in|with)|matching|named|with the \w+) (?=P#)").sub("", text)
        within = (
            r" (?:that (?:is|are|lives?) )?(?:in|under|inside|within|below|beneath|at) (?:the )?"
        )
        text = phrase(rf"(P#(?: (?:or|and) P#)?){within}({_LIST})").sub(self._narrowed, text)
        text = phrase(rf"(?:(?:the|an?) (?:\w+ )?)?(?P<noun>[a-z]{{4,}}){within}(?P<place>P#)").sub(
            self._eponymous, text
        )
        return phrase(rf"(?:%quality )*%contents{within}(?P<place>P#)").sub(self._whole, text)

    def _eponymous(self, found: re.Match[str]) -> str:
        """ "The routes in `api/routes/`" are that folder."""
        (place,) = self.of(found["place"], PATH)
        names = {name.removesuffix("s") for name in re.split(r"[/.]", place.values[0].lower())}
        is_same = found["noun"].removesuffix("s") in names and has(r"^(the|an?|\w+s)", found[0])
        return found["place"] if is_same and not has("%existing|new", found[0]) else found[0]

    def _whole(self, found: re.Match[str]) -> str:
        """The code in a folder is the folder, but the types in a file are only a part of it."""
        (place,) = self.of(found["place"], PATH)
        if has("code|sources?", found[0]) and place.is_folder:
            return self._token(PATH, place.said, *place.values, exempt=("*.md", *place.exempt))
        if has("pages", found[0]) and place.is_folder and "doc" in place.values[0]:
            return self._token(
                PATH, place.said, f"{place.values[0].rstrip('/*')}/**/*.{{md,mdx,rst}}"
            )
        part = not place.is_folder and "*" not in place.values[0]
        return found[0] if part and not has("anything|everything", found[0]) else found["place"]

    def _narrowed(self, found: re.Match[str]) -> str:
        kinds, places = self.of(found[1], PATH), self.of(found[2], PATH)
        names = self.values(found[1], PATH)
        if kinds[0].name and (len(names) > 4 or kinds[0].name == "docs" or "/" in names[0]):
            return found[2]  # "The migrations in `db/`" says where they are.
        if not all(place.is_folder for place in places):
            return found[0]
        globs = [
            f"/{name}" if place.name == "root" else f"{folder.rstrip('/*')}/**/{name}"
            for place in places
            for folder in place.values
            for name in names
        ]
        return self._token(PATH, self.spelled(found[0]), *globs)


def _is_branch(word: str, before: str, after: str) -> bool:
    if not is_a(r"(origin/)?%trunk(/%trunk)?", word):
        return False
    if after.startswith(" branch"):
        return True
    follows = re.search(
        r"\b(?:to|on|into|onto|from|off|with|merge|push|rebase|or|and) $|^$", before
    )
    return bool(follows) and is_a(r"(origin/)?(main|master|develop|trunk)(/\w+)?", word)


def _typed(command: str) -> str:
    """Without what only stands for an argument."""
    command = re.sub(r" (?:package|pkg|branch|file|script)[-_]name\b", "", command)
    return " ".join(
        re.sub(r"=?(?:<[^<>]+>|\[[^\[\]]+\])\S*| (?:\.\.\.|…)| N$", "", command).split()
    )


def _chained(command: str) -> list[str]:
    """The commands that `&&` joins, less any change of folder."""
    parts = [part.strip() for part in command.split("&&")]
    return [part for part in parts if part and not part.startswith("cd ")] or [command]
