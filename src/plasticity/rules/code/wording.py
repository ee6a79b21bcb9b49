"""Reads a rule about code: what it bans, what it asks for instead, where, and with what exception.

It works on the `Skeleton`. Any words that are left over, and may narrow the ban, are refused.
"""

import re

from plasticity.rules.code import places
from plasticity.rules.code.cues import (
    BREAK,
    CONDITION,
    CUE,
    FILLER,
    FIRST_THING,
    FORBIDDEN,
    HARMS,
    HEDGE,
    HOLDS_IT,
    LINKS,
    NARROWS,
    OLD_CODE,
    OUTSIDE,
    PERMITS,
    REASON,
    SHARES_OBJECT,
    VERBS,
    P,
    T,
    left_over,
)
from plasticity.rules.code.places import CodePlace
from plasticity.rules.code.skeleton import CodeReading, Skeleton, Thing

BAN, WANT, ALLOW, ASIDE = "ban", "want", "allow", "aside"


class Unclear(Exception):
    """Words that may narrow the rule, and that were not understood."""


def read(text: str) -> CodeReading:
    reader = _Reader(text)
    try:
        reader.read()
    except Unclear as words:
        reader.reading.unclear = reader.restored(str(words))
    return reader.reading


class _Reader(Skeleton):
    has_ban = False

    def read(self) -> None:
        skeleton = self.rewritten()
        if within := re.match(rf"\W*(?:inside|within|in) (?:an? )?{T}", skeleton):
            raise Unclear(within[0])
        if verb := SHARES_OBJECT.search(skeleton):
            raise Unclear(BREAK.split(skeleton[verb.end() - 1 :])[0])
        last, at, pending = "", 0, ""
        for edge in [*BREAK.finditer(skeleton), None]:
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
        if hedge := HEDGE.search(skeleton):
            raise Unclear(hedge[0])

    def _clause(self, clause: str, last: str, opener: str) -> tuple[str, str]:
        """Gives the sense that it ends in, and any words that may be a condition on a later ban."""
        things, has_cue = self.things_in(clause), CUE.search(clause)
        stated = any("says" in thing.entries for thing in things)
        is_permit = PERMITS.search(clause) and not re.search(
            rf"{FORBIDDEN}|may (?:not|never)|^no\b", clause
        )
        if (
            re.match(rf"(?:{CONDITION}|but|outside)\b", clause)
            and (last or self.has_ban)
            and not (
                has_cue
                and re.match(r"(?:but|when|if|where|while)\b", clause)
                and not re.match("but not", clause)
                and things
            )
        ):
            if last != WANT or not self.has_ban or OUTSIDE.match(clause):
                self._exception(clause)
            return ASIDE, ""
        if is_permit and not stated and (self.has_ban or not has_cue):
            self._exception(clause)
            return ASIDE, ""
        if (
            REASON.match(clause)
            and self.has_ban
            and not re.search(r"\b(?:includes|goes for|means)\b", clause)
        ):
            if re.search(r"\b(?:applies|only)\b", clause):
                self._scope(clause, left_over(re.sub("applies|only", "", clause)))
            for thing in things:
                thing.sense = ASIDE
            return ASIDE, ""
        clause = clause if self.has_ban else re.sub(r"^so (?=no\b|never|do)", "", clause)
        if stated:
            self.has_ban = True
            return self._stated(clause), ""
        if not has_cue:
            return self._uncued(clause, last, opener)
        return self._cued(clause)

    def _stated(self, clause: str) -> str:
        narrowed = re.search(rf"\b(?:{CONDITION})\b.*", clause)
        if narrowed and left_over(narrowed[0]):
            raise Unclear(narrowed[0])
        for phrase in re.findall(r"\b(?:in|inside|within|under) [a-z' -]+", clause):
            if left_over(" ".join(phrase.split()[:3])) and not re.search(
                r"\d|length|size|total", phrase
            ):
                raise Unclear(phrase)
        self._scope(clause, "")
        return ASIDE

    def _uncued(self, clause: str, last: str, opener: str) -> tuple[str, str]:
        things = self.things_in(clause)
        is_listed = re.match(
            r"(?:eg|like|such as|including|(?:that|this) (?:includes|goes for|means)|same (?:goes )?for)\b",
            clause,
        )
        named = any(thing.is_span and thing.sense == BAN for thing in self.reading.things)
        continues = (
            last == BAN and opener in "(:,-–—" and not left_over(clause) and "instead" not in clause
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
            self._scope(clause, left_over(clause))
            return BAN, ""
        if things and (self.has_ban or last != BAN) and re.search(HARMS, clause):
            for thing in things:  # "`%v` breaks the chain" only gives a reason.
                thing.sense = ASIDE
            return ASIDE, ""
        self._wanted(clause)
        is_condition = re.match(
            rf"(?:{CONDITION}|in|inside|within|for|during|on|outside)\b", clause
        )
        doubt = clause if is_condition and not things and left_over(clause) else ""
        return (WANT if things else last if self.has_ban else ""), doubt

    def _cued(self, clause: str) -> tuple[str, str]:
        segments: list[list[str]] = [["", ""]]  # Each a sense and its words.
        at, negated = 0, False
        for cue in CUE.finditer(clause):
            segments[-1][1] += clause[at : cue.start()]
            at, (sense, words), kind = cue.end(), segments[-1], cue.lastgroup
            if kind == "want" and sense == BAN and not re.search(rf"{T}|,", words):
                continue  # "Never use".
            if _is_no_cue(cue, sense, words):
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
                if narrowed := re.search(rf"\b(?:{CONDITION})\b.*", clause[at:]):
                    raise Unclear(narrowed[0])
                segments += [[BAN, clause[at : end.start()]], [WANT, ""]]
                at = end.end()
            else:
                negated = kind != "want"
                segments.append([BAN if negated else WANT, ""])
        segments[-1][1] += clause[at:]
        bans = [words for sense, words in segments if sense == BAN and self.things_in(words)]
        doubt, purpose = "", ""
        for number, (sense, words) in enumerate(segments):
            is_subject = not sense and not re.search(rf"{T}|,\s*$", words)
            if sense == BAN and not self.things_in(words):
                if bans and re.match(rf"\s*(?:{LINKS}|{CONDITION})\b", words):
                    self._scope(words, left_over(words))
                elif not self.has_ban and not bans:
                    self._scope(words, "")
                    narrowed = NARROWS.search(words)
                    doubt = words if narrowed and left_over(words[narrowed.start() :]) else doubt
            elif sense == BAN:
                self._banned(words, purpose)
            elif is_subject and bans:
                self._scope(
                    words,
                    left_over(words)
                    if segments[number + 1][0] == BAN or NARROWS.search(words)
                    else "",
                )
            else:
                narrowed = NARROWS.search(words)
                rest = left_over(words[narrowed.start() :]) if narrowed else ""
                if (
                    narrowed
                    and rest
                    and not self.has_ban
                    and not re.search(rf"{P}|its place", words[narrowed.start() :])
                ):
                    doubt = words[narrowed.start() :]
                if not self.has_ban:
                    doubt = doubt or self._unknown_suite(words)
                if found := re.search(r"\bfor .*", words):
                    purpose = found[0] if left_over(found[0]) else ""
                self._wanted(words)
        return segments[-1][0], doubt

    def _unknown_suite(self, words: str) -> str:
        """Such as "in smoke tests", which are not all tests."""
        for found in re.finditer(rf"\b(?:in|inside|within|for|when) [a-z' -]+ {P}", words):
            if self.places_in(found[0])[0].tests and left_over(found[0]):
                return found[0]
        return ""

    def _wanted(self, words: str) -> None:
        for thing in self.things_in(words):
            thing.sense = WANT
        for match in re.finditer(P, words):
            place, before = self.places_in(match[0])[0], words[: match.start()]
            is_path = place.files and re.search(r"[/.]", self.named[match[0]])
            if is_path and (self.has_ban or HOLDS_IT.search(before)):
                if self.named[match[0]][0] not in "*.":  # The alternative's own home may use it.
                    self.reading.outside.append(
                        CodePlace(files=tuple(_stem(glob) for glob in place.files))
                    )
            elif not self.has_ban and not re.search(r"\b(?:use|with|from|via)(?: the)? *$", before):
                self._scope(
                    before[-24:].rpartition(",")[2] * bool(OUTSIDE.search(before)) + match[0], ""
                )

    def _banned(self, words: str, purpose: str) -> None:
        self.has_ban = True
        first = re.search(T, words)
        assert first
        lead, things = words[: first.start()], self.things_in(words)
        if left := left_over(lead):
            if re.search(r"\b(?:like|such as|eg) *$", lead):  # Examples are banned, whatever of.
                left = ""
            elif not re.search(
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
            before = words[: words.index(chr(FIRST_THING + self.reading.things.index(thing)))]
            said = (
                self.restored(before)
                if before.endswith(" of ")
                else re.sub(rf"{T}[^,]*?(?=,| or |$)", "", before)
            )
            verb = next(
                (key for key, form in VERBS.items() if re.search(rf"\b(?:{form})\b", said)), ""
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
            if not thing.noun or re.fullmatch(LINKS, thing.noun):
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
            if not left_over(tail):
                continue
            if re.match(rf"(?:\s|{FILLER})*\b(?:for|to|as)\b", tail) and not NARROWS.search(
                re.sub(rf"\bin (?:\w+ )?{P}", "", tail)
            ):
                for other in things[: number + 1]:
                    other.purpose = tail
            elif not re.match(r"[\s,]*(?:,|or\b|and\b|nor\b)", tail) or NARROWS.search(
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
        split = OUTSIDE.search(words)
        self.reading.within += self.places_in(words[: split.start() if split else None])
        if split:
            if not (others := self.places_in(words[split.start() :])):
                raise Unclear(words[split.start() :])
            self.reading.outside += others

    def _exception(self, clause: str) -> None:
        things, others = self.things_in(clause), self.places_in(clause)
        left = left_over(
            PERMITS.sub(
                "",
                re.sub(
                    rf"\b(?:{CONDITION}|not|still|though|them|they|that's|it's|you're|ones?)\b",
                    "",
                    clause,
                ),
            )
        )
        banned = {thing.text.strip(".()!") for thing in self.reading.things if thing.sense == BAN}
        fresh = [thing for thing in things if thing.text.strip(".()!") not in banned]
        if homes := [place for thing in fresh if (place := _file_named(thing))]:
            self.reading.outside += homes
        elif fresh and len(fresh) == len(things):
            for thing in things:
                thing.sense, thing.purpose = ALLOW, left
            if not PERMITS.search(clause) and (left or others):
                raise Unclear(clause)
        elif others and not left:
            self.reading.outside += others
        elif not OLD_CODE.search(clause) and not re.match(r"(?:an )?empty\b", clause):
            raise Unclear(clause)


def _is_no_cue(cue: re.Match[str], sense: str, before: str) -> bool:
    """Whether the word lacks its usual force after `before`, which has that sense."""
    if cue.lastgroup == "over":
        return not (sense == WANT or re.search(T, before))
    if cue.lastgroup == "arrow":  # It may as well join steps, or lead to a result.
        things = rf"(?:{T}|,|/| |or|and)+"
        swap = rf"{things}→ (?:(?:use |call |prefer )?{T}|[^→]* instead)[^→]*$"
        return sense != BAN and not re.match(swap, cue.string)
    is_negated = sense == BAN and not left_over(before) and not re.search(rf"{T}|,", before)
    return is_negated and cue[0] in ("remove", "drop", "skip", "omit", "leave out", "replace")


def _file_named(thing: Thing) -> CodePlace | None:
    place = places.place_of(thing.text) if thing.is_span else None
    return place if place and place.languages else None


def _stem(glob: str) -> str:
    """A module's path may be written without its ending."""
    return glob if re.search(r"\.\w+$|[/*]$", glob) else f"**/{glob}{{,.*}}"
