"""A model drafts the checks of rules, and gets one round of repair from examples and history."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, Literal, NamedTuple, Union

import msgspec
from msgspec.structs import replace

from plasticity.domain import PlasticityError, sha256
from plasticity.domain.check import EXAMPLES, read, without_examples
from plasticity.domain.learning import Learning, Trigger
from plasticity.llm.model import Model, ModelError, Request, instructions
from plasticity.rules.backtest import backtest
from plasticity.rules.compilation import Compilation, Draft
from plasticity.rules.examples import failures
from plasticity.rules.instructions.framing import compile_under
from plasticity.rules.repository import Repository
from plasticity.runtime import checks
from plasticity.runtime.shell.families import FAMILIES
from plasticity.store import Store
from plasticity.store.database import MetaKey

_DRAFTED = MetaKey[dict[str, Compilation]]("drafted", {}, dict[str, Compilation])
_REMEMBERED = 2000
_BATCH = 6
_ANSWER_TOKENS = 8192
_FILES_SHOWN, _SCRIPTS_SHOWN, _STOPS_SHOWN = 80, 40, 5


class Wording(NamedTuple):
    """A rule, as the model is asked about it."""

    text: str
    scope: str
    heading: str = ""

    @property
    def key(self) -> str:
        return sha256(repr((self.text, self.scope, self.heading)))[:16]


class ExampleStep(msgspec.Struct):
    do: Literal["prompt", "run", "read", "write", "say"]
    text: str
    content: str = ""
    fails: bool = False


class ExampleFile(msgspec.Struct):
    path: str
    content: str


class DraftedExample(msgspec.Struct):
    check: int
    expect: Literal["broken", "kept"]
    steps: list[ExampleStep]
    files: list[ExampleFile] = []
    branch: str = ""


class Drafts:
    """What the model has made so far. No rule is paid for twice."""

    def __init__(self, store: Store) -> None:
        self._made = store.db.get(_DRAFTED)

    def __contains__(self, rule: Wording) -> bool:
        return rule.key in self._made

    def compile(self, rule: Wording, repository: Repository | None) -> Compilation:
        """The model's checks if it has read this rule, and otherwise the grammar's."""
        return self.over(rule, compile_under(rule.text, repository, rule.heading))

    def over(self, rule: Wording, own: Compilation) -> Compilation:
        """`own` is what the grammar made of it."""
        if (made := self._made.get(rule.key)) is None:
            return own
        action = own.action if own.checks and made.checks else made.action
        return replace(own, checks=made.checks, reason=made.reason, action=action)


def draft(store: Store, model: Model, rules: Sequence[Wording], repository: Repository) -> str:
    """Ask about those that are not among the `Drafts`. Returns why it stopped early, if it did."""
    known = Drafts(store)
    waiting = [rule for rule in dict.fromkeys(rules) if rule not in known]
    batches = [waiting[start : start + _BATCH] for start in range(0, len(waiting), _BATCH)]
    for batch in batches:
        # What the model passes over, or answers badly, stays as the grammar made it.
        made = {rule.key: compile_under(rule.text, repository, rule.heading) for rule in batch}
        try:
            for rule, better in _draft_batch(store, model, batch, repository):
                made[rule.key] = better
        except ModelError as error:
            if error.kind not in ("invalid", "truncated", "refused"):  # The next would fail too.
                return str(error)
            if error.kind == "truncated" and len(batch) > 1:
                batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
                continue
        store.db.set(_DRAFTED, dict(list((store.db.get(_DRAFTED) | made).items())[-_REMEMBERED:]))
    return ""


def _draft_batch(
    store: Store, model: Model, rules: Sequence[Wording], repository: Repository
) -> Iterator[tuple[Wording, Compilation]]:
    # Ids are positions, so that a request says nothing of this machine.
    by_id = {str(number): rule for number, rule in enumerate(rules, 1)}
    first = {name: compile_under(r.text, repository, r.heading) for name, r in by_id.items()}
    asked = {name: _question(name, rule, first[name]) for name, rule in by_id.items()}
    facts = _facts(repository, " ".join(rule.text for rule in rules))
    repairs = {}
    for name, answer in _ask(model, asked, facts).items():
        made, problems = _verified(answer)
        stops = _past_stops(store, by_id[name], made)
        if not problems:
            yield by_id[name], made
        if problems or stops:
            again = {
                "draft": msgspec.to_builtins(answer),
                "problems": problems,
                "past_stops": stops,
            }
            repairs[name] = asked[name] | again
    for name, answer in _ask(model, repairs, facts).items():
        made, problems = _verified(answer)
        if not problems:
            yield by_id[name], made
        elif repairs[name]["problems"]:
            failed = Compilation(reason=f"the model's draft was unsound: {problems[0]}")
            yield by_id[name], first[name] if first[name].checks else failed


def _question(name: str, rule: Wording, own: Compilation) -> dict[str, Any]:
    first = [*map(without_examples, own.checks)]
    question = {"id": name, "text": rule.text, "heading": rule.heading, "first_draft": first}
    return {key: value for key, value in question.items() if value}


def _ask(model: Model, questions: dict[str, Any], facts: dict[str, Any]) -> dict[str, Any]:
    if not questions:
        return {}
    material = json.dumps({"rules": [*questions.values()], "repository": facts}, ensure_ascii=False)
    request = Request("checks", prompt(), material, _answer_shape(), _ANSWER_TOKENS)
    return {
        answer.id: answer for answer in model.ask(request).value.rules if answer.id in questions
    }


def _facts(repository: Repository, text: str) -> dict[str, Any]:
    """The paths that share most words with the rules, and then those nearest the root."""
    words = set(re.findall(r"[a-z]{3,}", text.lower()))

    def rank(path: str) -> tuple[int, int]:
        return -len(words.intersection(re.findall(r"[a-z]{3,}", path.lower()))), path.count("/")

    scripts = [command for commands in repository.scripts.values() for command in commands]
    files = sorted(sorted(repository.files, key=rank)[:_FILES_SHOWN])
    return {"files": files, "scripts": scripts[:_SCRIPTS_SHOWN]}


def _verified(answer: Any) -> tuple[Compilation, list[str]]:
    """The answer's checks, and what is wrong with them."""
    drafts = [_check(fields) for fields in msgspec.to_builtins(answer.checks)]
    for example in answer.examples:
        if 0 <= example.check < len(drafts):
            drafts[example.check].setdefault(example.expect, []).append(_scenario(example))
    problems = []
    for number, check in enumerate(drafts):
        missing = [
            f"it has no {expected} example" for expected in EXAMPLES if expected not in check
        ]
        problems += [f"check {number}: {problem}" for problem in missing or failures(check)]
    if problems or not drafts:
        return Compilation(
            reason=answer.reason.rstrip(". ")[:200] or "it needs judgement"
        ), problems
    return Compilation(checks=tuple(map(read, drafts)), action="pause"), []


def _check(fields: dict[str, Any]) -> Draft:
    def typed(key: str, item: object) -> object:
        if checks.kind(fields["kind"]).FIELDS[key].holds == checks.CODE:
            with suppress(ValueError):
                if isinstance(rule := json.loads(str(item)), dict) and rule:
                    return rule
        return item

    return {
        key: [typed(key, item) for item in value] if isinstance(value, list) else value
        for key, value in fields.items()
        if value is not None
    }


def _scenario(example: DraftedExample) -> dict[str, Any]:
    steps: list[dict[str, object]] = []
    for step in example.steps:
        steps.append({step.do: step.text})
        if step.do == "write":
            steps[-1]["content"] = step.content
        elif step.do == "run" and step.fails:
            steps[-1]["exit"] = 1
    files = {file.path: file.content for file in example.files}
    return {"files": files, "branch": example.branch, "steps": steps}


def _past_stops(store: Store, rule: Wording, made: Compilation) -> list[str]:
    if not made.checks:
        return []
    learning = Learning(
        id="draft", text=rule.text, when=Trigger(check=made.checks), scope=rule.scope
    )
    with suppress(PlasticityError):
        return [example.text for example in backtest(store, [learning])[0].examples][:_STOPS_SHOWN]
    return []


@cache
def prompt() -> str:
    """Made from the kinds' own fields, so that it cannot fall behind them."""
    kinds = []
    for name in checks.KINDS:
        kind = checks.kind(name)
        kinds.append(f"## {name}\n{(kind.__doc__ or '').splitlines()[0]}")
        for key, field in kind.FIELDS.items():
            holds = ", ".join(field.choices) or field.holds
            kinds.append(f"- `{key}` ({holds}): {field.help}")
    families = ", ".join(f"`@{name}`" for name in FAMILIES)
    text = instructions("draft-checks")
    return text.replace("{families}", families).replace("{kinds}", "\n".join(kinds))


@cache
def _answer_shape() -> Any:
    def struct(name: str) -> type:
        fields = checks.kind(name).FIELDS
        # A field may be called `with` or `in`, which no attribute can.
        return msgspec.defstruct(
            f"Drafted{name.title()}",
            [(f"{key}_", _type_of(field), None) for key, field in fields.items()],
            rename=lambda attribute: attribute[:-1],
            tag_field="kind",
            tag=name,
        )

    any_check: Any = Union[tuple(map(struct, checks.KINDS))]  # noqa: UP007
    fields = [("id", str), ("checks", list[any_check]), ("examples", list[DraftedExample])]
    rule: Any = msgspec.defstruct("DraftedRule", [*fields, ("reason", str, "")])
    return msgspec.defstruct("DraftedRules", [("rules", list[rule])])


def _type_of(field: checks.Field) -> Any:
    one: Any = {checks.FLAG: bool, checks.NUMBER: int}.get(field.holds, str)
    return (list[one] if field.many else one) | None
