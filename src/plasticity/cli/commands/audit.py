"""Mark the candidates of 20 sessions as real or not, and see the share that is.

Without a terminal it only reports.
"""

import click

from plasticity.cli import consent, emit, json_command, open_store, say
from plasticity.domain.describe import count
from plasticity.features.insights import audit
from plasticity.store import Store

_QUOTES_SHOWN = 2
_VERDICTS = {
    "pass": "It passes the gate.",
    "fail": "It fails the gate. Try a more capable model: plasticity config model.name sonnet",
    "incomplete": "To mark the rest, run `plasticity audit` in a terminal outside your coding "
    "agent, or open the Audit tab of `plasticity review --web`.",
}


@json_command
@click.option("--new", is_flag=True, help="Drop the marks, and draw another sample.")
def command(new: bool, as_json: bool) -> None:
    store = open_store()
    if new:
        consent.require_owner()
        audit.restart(store)
    if consent.owner_present():
        _walk(store, as_json)
    report = audit.report(store)
    if as_json:
        sample = [
            {"id": s.candidate.key, "text": s.candidate.draft.text, "real": s.real}
            for s in audit.sample(store)
            if s.candidate.draft
        ]
        emit({**vars(report), "sample": sample})
    else:
        _show(report)


def _walk(store: Store, err: bool) -> None:
    unmarked = [item.candidate for item in audit.sample(store) if item.real is None]
    if unmarked:
        say("A candidate is real if it is true to its evidence and worth keeping.", err=err)
    for number, candidate in enumerate(unmarked, 1):
        assert candidate.draft
        say(f"\n{number}/{len(unmarked)} {candidate.kind}: {candidate.draft.text}", err, bold=True)
        for evidence in candidate.evidence[:_QUOTES_SHOWN]:
            for label, text in (("agent", evidence.context), ("quote", evidence.quote)):
                if text:
                    say(f"  {label}: {text}", err=err)
        choices = click.Choice(["y", "n", "s", "q"], case_sensitive=False)
        answer = click.prompt("Real? Yes, no, skip or quit", type=choices, err=True)
        if answer == "q":
            break
        if answer != "s":
            audit.mark(store, candidate.key, answer == "y")


def _show(report: audit.AuditReport) -> None:
    if not report.candidates:
        say("There are no candidates to audit. They come from: plasticity sweep")
    else:
        share = "not known yet" if report.share_real is None else f"{report.share_real:.0%}"
        say(
            f"Sample   {count(report.candidates, f'{report.source} candidate')} from "
            f"{count(report.sessions, 'session')}; {report.marked:,} marked"
        )
        say(f"Real     {share}; the gate is {report.gate:.0%}")
    if report.cost_per_session is not None:
        say(
            f"Answers  {report.valid_answers:,} of {report.calls:,} valid; "
            f"{count(report.dropped, 'item')} dropped by the checks"
        )
        say(f"Cost     ${report.cost_per_session:.4f} a session")
    if report.candidates:
        say(_VERDICTS[report.verdict])
