"""Reads a rule about code: what it bans, what it asks for instead, where, and with what exception.

Each thing and place that the sentence names becomes one private character, so that the grammar
is a few regexes over the words that are left. Any of those that may narrow the ban is refused.
"""

import re
from dataclasses import dataclass, field

from plasticity.rules.code import catalogue, constructs, duties, places
from plasticity.rules.code.catalogue import Entry
from plasticity.rules.code.places import Place

BAN, WANT, ALLOW, ASIDE = "ban", "want", "allow", "aside"
_FIRST_THING, _FIRST_PLACE = 0xE000, 0xE800
T, P = "[\ue000-\ue7ff]", "[\ue800-\uefff]"

_BARE_CODE = re.compile(
    r"(?<![\w`./@#<-])(?:[A-Za-z_][\w]*(?:(?:\.|::)[A-Za-z_*]\w*)*!?\([^()\s]*\)|\.\w+\(\)"
    r"|[\w.*-]+/(?:[\w.*-]+/)*(?:[\w*-]+\.\w+|\*+|(?![\w`]))|\*\.\w+|(?!(?:Node|Next|Vue)\.js)[A-Za-z_]\w+(?:(?:\.|::)[A-Za-z_*]\w*)+"
    r"|(?:testify|encoding|io|math|lodash|next)/\w+|@[A-Za-z][\w/-]+|!important|<[a-zA-Z]+>|(?:e?print(?:ln)?|dbg|todo|panic|unimplemented)!"
    r"|[a-z]{2,}(?:[A-Z][a-z]+|HTML)+|[a-z]+(?:_[a-z]+)+|eslint-disable[\w-]*)"
)
_BARE_WORDS = r"any(?= types?\b|[.,;]|$| in\b)|var|eval|print(?!\s+(?:the|a|out|to)\b)|unwrap|goto|panic|println|printf|puts|debugger"
_CONDITION = r"unless|except|when(?:ever)?|if|where(?:ver)?|while|until|without|only|other than|apart from|besides|save for"
_BREAK = re.compile(
    rf"[.!?;]+(?:\s+|$)|\s[-–—]+\s|—|:\s+|[()]|,?\s+(?=(?:because|since|so|which|as (?:it|they|we))\b)"
    rf"|,\s+(?=(?!(?:or|and|nor|not|no|never|rather|instead of|etc)\b)(?:[a-z'-]+ +(?![{T[1:-1]}] *(?:,|or|and))))"
    rf"|,?\s+(?=(?:unless|except|other than|apart from|but)\b)"
)
_REASON = re.compile(
    r"(?:because|since|so|which|as|it|it's|they|they're|that|that's|this|these|those|otherwise)\b"
)
_HEDGE = re.compile(
    r"\b(?:(?:where|when(?:ever)?|if|as) (?:\w+ )?(?:possible|practical|feasible|appropriate|you can)"
    r"|try (?:to|not)|generally|usually|ideally|sparingly|mostly|consider|minimi[sz]e|last resort|rarely)\b"
)
_FORBIDDEN = (
    r"(?:(?:is|are|'s|remains?) (?:\w+ly )?)?(?:forbidden|banned|prohibited|disallowed|deprecated|discouraged|off[ -]limits"
    r"|(?:not|never) (?:allowed|permitted|accepted|acceptable|ok|okay|welcome|used|to be used)|unacceptable|a no-go|rejected)"
    r"|(?:is|are)n't (?:allowed|permitted|used|accepted)|(?:is|are) out\b|(?:has|have) no place|(?:must|should|may|can|does|do) ?(?:not|never|n't) "
    r"(?:be (?:used|called|added|imported|committed|introduced|left)|appear|belong)|stays? out"
)
_CUE = re.compile(
    rf"(?P<after>\b(?:{_FORBIDDEN})\b)|(?P<arrow>→)"
    r"|\b(?:(?P<want>(?:don't|do not|never) forget|use|uses|using(?=,)|prefer\w*|favou?r|always|stick (?:to|with)|go(?:es)? through|switch to|reach for)"
    rf"|(?P<against>instead of|rather than|in place of|in preference to)|(?P<over>over)"
    r"|(?P<swap>replace|swap|migrate (?:away )?from)"
    r"|(?P<ban>no(?: more| longer)?|not|never|nor|neither|\w+n't|dont|cannot|avoid\w*|stop|ban|forbid|disallow|zero|refrain from"
    rf"|(?:stay|keep|steer) (?:away from|clear of|off)|drop|skip|omit|remove(?= {T})|keep(?= .* out of)|leave out))\b|(?P<mark>❌|🚫)"
)
_PERMITS = re.compile(
    r"\b(?:fine|ok|okay|allowed|permitted|acceptable|exempt\w*|exceptions? (?:is|are|for)|(?:the|only|one|an) exception|may|can (?:use|keep|stay)|free to"
    r"|tolerated|welcome|(?:doesn't|does not|don't) (?:apply|count)|excepted|excluded)\b|^exceptions?$"
)
_OLD_CODE = re.compile(r"\b(?:existing|already|legacy|old|older|current)\b")
_EXPLAINED = r"(?:comment|justif\w+|explan\w+|explain\w*|reason|description|rationale)"
_FILLER = (
    r"a|an|the|any|all|our|your|my|this|these|its|their|of|or|and|nor|either|both|also|even|ever|at|please|we|you|i|it|is|are|be"
    r"|do|does|must|should|shall|will|can|may|just|new|more|raw|bare|plain|direct|directly|native|stray|leftover|legacy|old|naked"
    r"|deprecated|built-?in|global|standard|stdlib|manual|manually|explicit|blanket|generic|broad|classic|ad-hoc|debug|debugging|inline|base|dynamic|describe|suite|only|every|each|[a-z]+'s"
    r"|strictly|absolutely|important|critical|note|rule|here|there|anywhere|everywhere|whatsoever|again|anymore|yourself|etc|like|such|as|eg|ie"
    r"|including|friends|similar|style|code|codebase|repo|repository|project|sources?|files?|folders?|director(?:y|ies)|committed|final|behind|own"
    r"|calls?|statements?|functions?|methods?|macros?|keywords?|types?|annotations?|attributes?|decorators?|operators?|blocks?|loops?|tags?|elements?"
    r"|librar(?:y|ies)|packages?|modules?|crates?|imports?|comments?|directives?|class(?:es)?|props?|propert(?:y|ies)|keys?|hooks?|apis?|syntax|casts?"
    r"|declarations?|assertions?|expressions?|usage|lines?|values?|literals?|logging|output|chains?|objects?|clauses?|modifiers?|utilit(?:y|ies)|family"
    r"|hints?|aliases|form|formatting|variants?|helpers?|pragmas?|suppressions?|markers?|definitions?|checks?|comparisons?|period|exceptions|instead|constructor|sdk"
    r"|us(?:e|es|ed|ing)|call(?:ing)?|writ(?:e|es|ing|ten)|add(?:s|ing)?|introduc(?:e|ing)|leav(?:e|ing)|commit(?:ting)?|put|include|contains?|have|has|gets?|takes?|ship"
    r"|reach for|rely on|resort to|depend on|fall back (?:on|to)|access(?:ing)?|reads?|reading|invoke|declare|define|create|instantiate|want|need|sprinkle|pull in|bring in|importing"
    r"|catch(?:ing)?|rescue|throw(?:ing)?|rais(?:e|ing)|return(?:ing)?|extend|subclass|inherit|editing|working|touch"
)
_LINKS = r"in|inside|within|under|throughout|across|from|for|on|to|into|out|outside|with|when|via|through|but|except"
_VERBS = {
    "import": r"import(?:s|ing|ed)?|depend on",
    "catch": r"catch(?:ing)?|rescue",
    "throw": r"throw(?:ing)?|rais(?:e|ing)",
    "return": r"return(?:ing)?",
    "extend": r"extend|subclass|inherit",
}
_NARROWS = re.compile(
    rf"\b(?:{_CONDITION}|in|inside|within|outside|during|before|after|that|whose)\b"
)
_OUTSIDE = re.compile(
    r"\b(?:outside|except|other than|apart from|besides|unless|but|excluding|save for)\b"
)
_HOLDS_IT = re.compile(
    r"(?:\bfrom|\bsee|\bvia|\bthrough|(?:helper|wrapper|client|util|logger|token|module|constant|component|defined|live)s? (?:in|at|under))(?: the)? *$"
)


class Unclear(Exception):
    """Words that may narrow the rule, and that were not understood."""


@dataclass(eq=False)
class Thing:
    """A code span, or words that the catalogue knows."""

    text: str
    is_span: bool = False
    entries: dict[str, list[Entry]] = field(default_factory=dict)
    sense: str = ""
    verb: str = ""
    noun: str = ""
    purpose: str = ""
    """Words such as "for money", which narrow the ban if the thing has other uses."""
    is_example: bool = False
    companion: str = ""
    """Code that it must have with it, as a call may need an argument."""


@dataclass
class Reading:
    things: list[Thing] = field(default_factory=list)
    within: list[Place] = field(default_factory=list)
    outside: list[Place] = field(default_factory=list)
    needs_comment: bool = False
    """Whether a comment excuses it."""
    marker: str = ""
    """What that comment must hold."""
    unclear: str = ""


def read(text: str) -> Reading:
    reader = _Reader(text)
    try:
        reader.read()
    except Unclear as words:
        reader.reading.unclear = reader.restored(str(words))
    return reader.reading


def _plain(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text without its markup, and where its code spans are."""
    plain, spans = "", []
    text = re.sub(r"^\s*(?:[-*+]|\d+\.)\s+", "", " ".join(text.split()))
    for number, piece in enumerate(re.split(r"``\s?(.+?)\s?``|`([^`]+)`", text)):
        if piece and number % 3 == 0:
            piece = re.sub(r"(?<![/*])\*\*(?![/*])|(?<!\S)[*_](?=\w)|(?<=\w)[*_](?!\S)", "", piece)
            piece = re.sub(r"\s*(?:->|=>|→|⇒)\s*", " → ", piece.replace("’", "'"))
            piece = re.sub(r"\b(e)\.(g)\.,?|\b(i)\.(e)\.,?", "eg", piece).replace("etc.", "etc")
            found = [match.span() for match in _BARE_CODE.finditer(piece)]
            spans += [(len(plain) + start, len(plain) + end) for start, end in found]
        elif piece:
            spans.append((len(plain), len(plain) + len(piece)))
        plain += piece or ""
    return re.sub(f"{T}|{P}", "?", plain), spans


class _Reader:
    def __init__(self, text: str) -> None:
        self.reading = Reading()
        self.named: dict[str, str] = {}
        self.places: list[Place] = []
        self.has_ban = False
        self.skeleton = self._skeleton(*_plain(text))

    def restored(self, words: str) -> str:
        return re.sub(f"{T}|{P}", lambda mark: self.named[mark[0]], words).strip(" ,")

    def _skeleton(self, text: str, spans: list[tuple[int, int]]) -> str:
        found: dict[tuple[int, int], Thing | Place] = {}

        def is_free(start: int, end: int) -> bool:
            return not any(start < b and a < end for a, b in found)

        stated = [(a, b, "says", entry) for a, b, entry in duties.duties_in(text, spans)]
        for start, end, key, entry in stated + sorted(
            catalogue.phrases_in(text), key=lambda hit: hit[0] - hit[1]
        ):
            cuts = any(a < start < b or a < end < b for a, b in spans)
            if not cuts and is_free(start, end):
                found[start, end] = Thing(text[start:end], (start, end) in spans)
            if isinstance(thing := found.get((start, end)), Thing):
                thing.entries.setdefault(key, []).append(entry)
        for start, end in spans:
            if is_free(start, end):
                found[start, end] = _span(text[start:end], text[:start].lower(), text[end:].lower())
        for start, end, place in places.places_in(text):
            if is_free(start, end):
                found[start, end] = place
        for match in re.finditer(r"""(?<!\w)["“']([^"”']{2,40})["”'](?!\w)|[\w-]+""", text):
            is_code = match[1] or re.compile(rf"(?:{_BARE_WORDS})(?![\w-])").match(
                text, match.start()
            )
            if (is_code or constructs.is_package(match[0])) and is_free(*match.span()):
                found[match.span()] = Thing(match[1] or match[0], True)
        skeleton, at = "", 0
        for (start, end), item in sorted(found.items()):
            if isinstance(item, Thing):
                mark = chr(_FIRST_THING + len(self.reading.things))
                self.reading.things.append(item)
            else:
                mark = chr(_FIRST_PLACE + len(self.places))
                self.places.append(item)
            self.named[mark] = text[start:end]
            skeleton, at = skeleton + text[at:start].lower() + mark, end
        return re.sub(rf"({T}|{P})'?s\b", r"\1", skeleton + text[at:].lower())

    def _things(self, words: str) -> list[Thing]:
        return [self.reading.things[ord(mark) - _FIRST_THING] for mark in re.findall(T, words)]

    def _places(self, words: str) -> list[Place]:
        return [self.places[ord(mark) - _FIRST_PLACE] for mark in re.findall(P, words)]

    def read(self) -> None:
        # "When logging" says what a thing is used for, and sets no condition.
        self.skeleton = re.sub(r"(?<=[^.;:] )when(?= [a-z]+ing\b)", "for", self.skeleton)
        skeleton = self._companions(self._comment_duty(self._confined(self.skeleton)))
        last, at, pending = "", 0, ""
        for edge in [*_BREAK.finditer(skeleton), None]:
            clause = skeleton[at : edge.start() if edge else None].strip(" ,")
            opener = skeleton[:at].rstrip()[-1:]
            at = edge.end() if edge else at
            if not clause:
                continue
            if opener in tuple(".!?;"):
                last = pending = ""
            had_ban = self.has_ban
            last, doubt = self._clause(clause, last, opener)
            pending = pending or doubt
            if pending and self.has_ban and not had_ban:
                raise Unclear(pending)
        if pending and not self.has_ban:
            raise Unclear(pending)
        if hedge := _HEDGE.search(skeleton):
            raise Unclear(hedge[0])

    def _confined(self, skeleton: str) -> str:
        """Rewrites "X only in P" and "only P may use X" as a ban outside P."""
        things, where = rf"{T}(?:(?:,| or| and|/)+ ?{T})*", rf"{P}(?:(?:,| or| and|/| the)* ?{P})*"
        words = r"(?:[a-z' ]*?)"
        for form in (
            rf"(?P<t>{things})(?P<v>{words}) (?:only{words} (?:in|inside|from|by|under|within)|(?:confined|restricted|limited) to){words} ?(?P<p>{where})",
            rf"(?P<t>{things})(?P<v>{words}) (?:in|inside|from|under){words} ?(?P<p>{where}){words},? (?:only|and nowhere else|nowhere else)\b",
            rf"\bonly {words}(?P<p>{where}){words} (?:may|can|is allowed to|should)(?P<v>{words}) (?P<t>{things})",
            rf"\bonly (?P<v>(?:use|import|call|read|access) )(?P<t>{things}){words} (?:in|inside|from|under){words} ?(?P<p>{where})",
        ):
            if (match := re.search(form, skeleton)) and not re.search(
                r"\b(?:no|not|never|\w+n't)\b", match[0]
            ):
                before = re.split(r"[.;:]", skeleton[: match.start()])[-1]
                is_code = all(thing.is_span for thing in self._things(match["t"]))
                if is_code and not re.search(r"\b(?:no|not|never|avoid|\w+n't)\b", before):
                    verb = "import" if "import" in match["v"] + before else "use"
                    return f"{skeleton[: match.start()]}. never {verb} {match['t']} outside {match['p']}{skeleton[match.end() :]}"
        return skeleton

    def _comment_duty(self, skeleton: str) -> str:
        """Rewrites "each X needs a comment" and "no X without a comment" as a ban that one excuses."""
        words, rest = r"[a-z' -]*?", r"[^.;]*"
        comment = rf"{words}(?:(?P<m>{T}) )?{words}{_EXPLAINED}"
        for form, ban in (
            (rf",? \(?(?:without|unless){comment}{rest}", ""),
            (
                rf"(?P<t>{T}(?:(?:,| or| and|/)+ ?{T})*)(?P<p>(?:{words}{P})*){words} (?:needs?|requires?|gets?|(?:must|should|has to|have to) (?!not|never)\w+|carr(?:y|ies)|only with)\b{comment}{rest}",
                "no",
            ),
            (
                rf"\b(?:put|add|write|include)\b{comment}{words} (?:above|before|over|to|on|for) (?:each|every|any|all) (?P<t>{T})(?P<p>(?:{words}{P})*){rest}",
                "no",
            ),
            (
                rf"\b(?:justify|explain|document|precede) (?:each|every|any|all) (?P<t>{T})(?P<p>(?:{words}{P})*){words} (?:with|in){comment}{rest}",
                "no",
            ),
        ):
            if match := re.search(form, skeleton):
                if ban and any("says" in thing.entries for thing in self._things(match[0])):
                    continue
                self.reading.needs_comment = True
                self.reading.marker = self.named[match["m"]] if match["m"] else ""
                where = " ".join(re.findall(P, match["p"])) if ban else ""
                said = f". no {match['t']} {where and 'in'} {where}" if ban else ""
                return skeleton[: match.start()] + said + skeleton[match.end() :]
        return skeleton

    def _companions(self, skeleton: str) -> str:
        """Rewrites "each X must have Y" as a ban on X alone, and "X with Y" as one thing."""
        words, things = r"[a-z' -]*?", rf"{T}(?:(?:,| or| and| ?/)+ ?{T})*"
        duty = r"(?:needs?|requires?|gets?|takes?|(?:must|should|has to|always) (?:always )?(?:have|use|pass|set|include|specify|carry))"
        for form in (
            rf"\b(?:no|never|don't|do not){words} (?P<t>{things})(?P<p>{words}) without(?P<q>{words}) (?P<c>{T})",
            rf"(?P<t>{things})(?P<p>(?:{words}{P})?{words}) {duty}(?P<q>{words}) (?P<c>{T})",
            rf"\b(?:always )?(?:pass|set|specify|give|add|use)(?P<q>{words}) (?P<c>{T})(?P<p>{words}) (?:to|on (?:every|each|all)|when calling)(?: every| each| all)? (?P<t>{things})",
        ):
            match = re.search(form, skeleton)
            if not match or _left(
                re.sub(r"pass\w*|sett\w*|argument|always", "", match["p"] + match["q"])
            ):
                continue
            if re.search(r"(?:\bnot|never|n't) $", skeleton[: match.start()]):
                continue
            if all(thing.is_span for thing in self._things(match[0])):
                for thing in self._things(match["t"]):
                    thing.companion = self.named[match["c"]]
                rest = re.sub(
                    r"^ (?:argument|parameter|option|attribute)", "", skeleton[match.end() :]
                )
                where = "".join(f" in {mark}" for mark in re.findall(P, match["p"]))
                return f"{skeleton[: match.start()]}. no {match['t']}{where}{rest}"
        for form in (
            rf"(?P<t>{T})(?: calls?)? with (?P<c>{T})",
            rf"(?<=pass )(?P<c>{T}) to (?P<t>{T})",
        ):
            if (match := re.search(form, skeleton)) and re.fullmatch(
                r"\w+ ?[=:] ?\w+", argument := self.named[match["c"]]
            ):
                call = self._things(match["t"])[0]
                call.text = f"{call.text.removesuffix('()')}({argument})"
                return f"{skeleton[: match.start()].removesuffix('pass ')}{match['t']}{skeleton[match.end() :]}"
        return skeleton

    def _clause(self, clause: str, last: str, opener: str) -> tuple[str, str]:
        """Gives the sense that it ends in, and any words that may be a condition on a later ban."""
        things, has_cue = self._things(clause), _CUE.search(clause)
        stated = any("says" in thing.entries for thing in things)
        is_permit = _PERMITS.search(clause) and not re.search(
            rf"{_FORBIDDEN}|may (?:not|never)|^no\b", clause
        )
        if (
            re.match(rf"(?:{_CONDITION}|but|outside)\b", clause)
            and (last or self.has_ban)
            and not (
                has_cue
                and re.match(r"(?:but|when|if|where|while)\b", clause)
                and not re.match("but not", clause)
                and things
            )
        ):
            if last != WANT or not self.has_ban or _OUTSIDE.match(clause):
                self._exception(clause)
            return ASIDE, ""
        if is_permit and not stated and (self.has_ban or not has_cue):
            self._exception(clause)
            return ASIDE, ""
        if (
            _REASON.match(clause)
            and self.has_ban
            and not re.search(r"\b(?:includes|goes for|means)\b", clause)
        ):
            if re.search(r"\b(?:applies|only)\b", clause):
                self._scope(clause, _left(re.sub("applies|only", "", clause)))
            for thing in things:
                thing.sense = ASIDE
            return ASIDE, ""
        if stated:
            self.has_ban = True
            return self._stated(clause), ""
        if not has_cue:
            return self._uncued(clause, last, opener)
        return self._cued(clause)

    def _stated(self, clause: str) -> str:
        narrowed = re.search(rf"\b(?:{_CONDITION})\b.*", clause)
        if narrowed and _left(narrowed[0]):
            raise Unclear(narrowed[0])
        for phrase in re.findall(r"\b(?:in|inside|within|under) [a-z' -]+", clause):
            if _left(" ".join(phrase.split()[:3])) and not re.search(
                r"\d|length|size|total", phrase
            ):
                raise Unclear(phrase)
        self._scope(clause, "")
        return ASIDE

    def _uncued(self, clause: str, last: str, opener: str) -> tuple[str, str]:
        things = self._things(clause)
        is_listed = re.match(
            r"(?:eg|like|such as|including|(?:that|this) (?:includes|goes for|means)|same (?:goes )?for)\b",
            clause,
        )
        named = any(thing.is_span and thing.sense == BAN for thing in self.reading.things)
        continues = (
            last == BAN and opener in "(:,-–—" and not _left(clause) and "instead" not in clause
        )
        if things and (
            (continues and (not named or opener == ","))
            or (is_listed and last != WANT and self.has_ban)
        ):
            for thing in things:
                thing.sense, thing.is_example = BAN, self.has_ban
            self.has_ban = True
            self._scope(clause, "")
            return BAN, ""
        if last == BAN and re.match(r"(?:in|inside|within|for|on|during)\b", clause):
            self._scope(clause, _left(clause))
            return BAN, ""
        self._wanted(clause)
        is_condition = re.match(
            rf"(?:{_CONDITION}|in|inside|within|for|during|on|outside)\b", clause
        )
        doubt = clause if is_condition and not things and _left(clause) else ""
        return (WANT if things else last if self.has_ban else ""), doubt

    def _cued(self, clause: str) -> tuple[str, str]:
        segments: list[list[str]] = [["", ""]]  # Each a sense and its words.
        at, negated = 0, False
        for cue in _CUE.finditer(clause):
            segments[-1][1] += clause[at : cue.start()]
            at, (sense, words), kind = cue.end(), segments[-1], cue.lastgroup
            if kind == "want" and sense == BAN and not re.search(rf"{T}|,", words):
                continue  # "Never use".
            if kind == "over" and not (sense == WANT or re.search(T, words)):
                segments[-1][1] += cue[0]
            elif kind == "after" and not re.search(T, clause[: cue.start()]):
                segments.append([BAN, ""])
            elif kind in ("after", "arrow"):
                segments[-1][0] = BAN
                segments.append([BAN if kind == "after" else WANT, ""])
            elif kind in ("against", "over"):
                segments.append([WANT if negated and sense == BAN else BAN, ""])
            elif kind == "swap" and (
                end := re.compile(r"\b(?:with|for|to|by)\b").search(clause, at)
            ):
                segments += [[BAN, clause[at : end.start()]], [WANT, ""]]
                at = end.end()
            else:
                negated = kind != "want"
                segments.append([BAN if negated else WANT, ""])
        segments[-1][1] += clause[at:]
        bans = [words for sense, words in segments if sense == BAN and self._things(words)]
        doubt, purpose = "", ""
        for number, (sense, words) in enumerate(segments):
            is_subject = not sense and not re.search(rf"{T}|,\s*$", words)
            if sense == BAN and not self._things(words):
                if bans and re.match(rf"\s*(?:{_LINKS}|{_CONDITION})\b", words):
                    self._scope(words, _left(words))
                elif not self.has_ban and not bans:
                    self._scope(words, "")
                    doubt = (
                        words
                        if _NARROWS.search(words) and _left(words[_NARROWS.search(words).start() :])
                        else doubt
                    )
            elif sense == BAN:
                self._banned(words, purpose)
            elif is_subject and bans:
                self._scope(
                    words,
                    _left(words)
                    if segments[number + 1][0] == BAN or _NARROWS.search(words)
                    else "",
                )
            else:
                narrowed = _NARROWS.search(words)
                rest = _left(words[narrowed.start() :]) if narrowed else ""
                if (
                    rest
                    and not self.has_ban
                    and not re.search(rf"{P}|its place", words[narrowed.start() :])
                ):
                    doubt = words[narrowed.start() :]
                if found := re.search(r"\bfor .*", words):
                    purpose = found[0] if _left(found[0]) else ""
                self._wanted(words)
        return segments[-1][0], doubt

    def _wanted(self, words: str) -> None:
        for thing in self._things(words):
            thing.sense = WANT
        for match in re.finditer(P, words):
            place, before = self._places(match[0])[0], words[: match.start()]
            is_path = place.files and re.search(r"[/.]", self.named[match[0]])
            if is_path and (self.has_ban or _HOLDS_IT.search(before)):
                if self.named[match[0]][0] not in "*.":  # The alternative's own home may use it.
                    self.reading.outside.append(
                        Place(files=tuple(_stem(glob) for glob in place.files))
                    )
            elif not self.has_ban and not re.search(r"\b(?:use|with|from|via)(?: the)? *$", before):
                self._scope(
                    before[-24:].rpartition(",")[2] * bool(_OUTSIDE.search(before)) + match[0], ""
                )

    def _banned(self, words: str, purpose: str) -> None:
        self.has_ban = True
        first = re.search(T, words)
        assert first
        lead, things = words[: first.start()], self._things(words)
        if left := _left(lead):
            if not re.search(
                r"\b(?:with|using|via|through|by \w+ing)(?: an?| the| raw| bare)* *$", lead
            ):
                for thing in things:
                    thing.sense = ASIDE
                if self._is_about_writing(lead):
                    raise Unclear(lead + first[0])
                self.has_ban = any(thing.sense == BAN for thing in self.reading.things)
                return
            purpose = left
        pieces = re.split(T, words)[1:]
        for number, (thing, tail) in enumerate(zip(things, pieces, strict=True)):
            thing.sense, thing.purpose = BAN, purpose
            before = words[: words.index(chr(_FIRST_THING + self.reading.things.index(thing)))]
            said = (
                self.restored(before)
                if before.endswith(" of ")
                else re.sub(rf"{T}[^,]*?(?=,| or |$)", "", before)
            )
            verb = next(
                (key for key, form in _VERBS.items() if re.search(rf"\b(?:{form})\b", said)), ""
            )
            thing.verb = verb or ("import" if re.match(r" *(?:\w+ )?imported", tail) else "")
            thing.noun = next(
                iter(
                    re.findall(
                        r"[a-z]+",
                        pieces[-1] if not re.search(r"(?<=\s)(?!or\b|and\b)[a-z]", tail) else tail,
                    )
                ),
                "",
            )
            if not thing.noun or re.fullmatch(_LINKS, thing.noun):
                thing.noun = "call" if re.search(r"\bcall", lead) else ""
            is_last = number == len(things) - 1
            if (
                not is_last
                and re.search(r"\b(?:in|inside|within|on|with|to|from|for|as|into)\b[a-z ]*$", tail)
                and not re.search(r"such as|,|\b(?:or|and)\b", tail)
            ):
                if re.search(r"\bfrom\b", tail) and thing.is_span:  # "`List` from `typing`".
                    thing.verb = ""
                    for other in things[number + 1 :]:
                        other.sense = ASIDE
                    break
                raise Unclear(tail + words[words.index(tail) + len(tail) :][:1])
            if not _left(tail):
                continue
            if re.match(rf"(?:\s|{_FILLER})*\b(?:for|to|as)\b", tail) and not _NARROWS.search(
                re.sub(rf"\bin (?:\w+ )?{P}", "", tail)
            ):
                for other in things[: number + 1]:
                    other.purpose = tail
            elif not re.match(r"[\s,]*(?:,|or\b|and\b|nor\b)", tail) or _NARROWS.search(
                re.sub(rf"\bin (?:\w+ )?{P}", "", tail)
            ):
                raise Unclear(tail)
        self._scope(words, "")

    def _is_about_writing(self, lead: str) -> bool:
        """Whether the words qualify the thing, and are not another deed, as "delete" is."""
        return self.reading.things[0].sense != BAN and bool(
            re.search(r"\b(?:use|add|write|call|leave)\b", lead) or len(lead.split()) == 1
        )

    def _scope(self, words: str, left: str) -> None:
        if left:
            raise Unclear(words)
        split = _OUTSIDE.search(words)
        self.reading.within += self._places(words[: split.start() if split else None])
        if split:
            if not (others := self._places(words[split.start() :])):
                raise Unclear(words[split.start() :])
            self.reading.outside += others

    def _exception(self, clause: str) -> None:
        things, others = self._things(clause), self._places(clause)
        left = _left(
            _PERMITS.sub(
                "",
                re.sub(
                    rf"\b(?:{_CONDITION}|not|still|though|them|they|that's|it's|you're|ones?)\b",
                    "",
                    clause,
                ),
            )
        )
        banned = {thing.text.strip(".()!") for thing in self.reading.things if thing.sense == BAN}
        fresh = [thing for thing in things if thing.text.strip(".()!") not in banned]
        if fresh and len(fresh) == len(things):
            for thing in things:
                thing.sense, thing.purpose = ALLOW, left
            if not _PERMITS.search(clause) and (left or others):
                raise Unclear(clause)
        elif others and not left:
            self.reading.outside += others
        elif not _OLD_CODE.search(clause):
            raise Unclear(clause)


def _span(span: str, before: str, after: str) -> Thing | Place:
    is_imported = re.search(
        r"\b(?:import\w*(?: \w+){0,2} from|import(?:ing)?|depend on)(?: the)? $", before
    )
    is_placed = re.search(
        r"\b(?:in|inside|within|under|outside|of|except|from|for|only|to|and|or|at)(?: the| our| any| all)? $|^$|[.;:,(] ?$",
        before,
    )
    place = places.place_of(span)
    if place and not is_imported:
        is_folder = re.search(
            r"/$|/\*|^\*|^(?:src|app|apps|lib|packages|tests?|internal|pkg|cmd|crates|docs)/", span
        )
        is_located = re.search(
            r"\b(?:in|inside|within|under|outside|outside of)(?: the)? $", before
        )
        is_file = place.languages and not re.fullmatch(r"\w+\.(?:json|r|c|h|go|make)", span)
        if is_folder or is_located or (is_placed and is_file) or re.match(" files?", after):
            return place
    if (
        re.fullmatch(r"[\w-]+", span)
        and re.match(" (?:folder|directory|package|crate|module|layer)", after)
        and re.search(r"\b(?:in|inside|outside|under|of) the $", before)
    ):
        return Place(files=(f"{span}/",))
    return Thing(span, True)


def _stem(glob: str) -> str:
    """A module's path may be written without its ending."""
    return glob if re.search(r"\.\w+$|[/*]$", glob) else f"**/{glob}{{,.*}}"


def _left(words: str) -> str:
    """The words that are neither filler, nor a thing or a place."""
    words = re.sub(rf"(?<![\w-])(?:{_FILLER}|{_LINKS})(?![\w-])|{T}|{P}", " ", words)
    return " ".join(re.findall(r"[^\W_][\w'-]*", words))
