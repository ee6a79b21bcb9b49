"""Record what a planning or review agent decided, found or got wrong.

\b
KIND            NEEDS
classification  --chosen, and if it was wrong, --corrected
design          --subject --chosen, and the --figure values behind it
deployment      --outcome, and for a failure its --cause
finding         --type --severity
verdict         --verdict
override        --subject --recommended --chosen
fix             --type
evaluation      --subject --outcome

Without a KIND it reads JSON from stdin: an object with a `kind` and these fields, a list of
them, or one a line. Events change nothing by themselves: see `plasticity feedback-report`.
"""

import sys
from typing import Any

import click

from plasticity import hosts
from plasticity.app.home import current_folder
from plasticity.cli import answer, json_command, notice, open_store
from plasticity.domain.describe import count
from plasticity.features.feedback.events import INPUT_LIMIT, parse, parse_json, record


@json_command
@click.argument("kind", required=False)
@click.option("--agent", "--source-agent", help="The agent that reports it.")
@click.option("--domain", help="By default it is told from the words.")
@click.option("--session", help="By default the Claude Code session that runs this.")
@click.option("--subject", help="What was classified, designed, overridden or evaluated.")
@click.option("--text", help="One sentence of detail.")
@click.option("--type", help="A short, stable name for the finding or fix.")
@click.option("--severity", metavar="CRITICAL|HIGH")
@click.option("--file", help="Where the finding is.")
@click.option("--author", help="The agent that wrote the faulted code.")
@click.option("--recommended", help="What the agent proposed.")
@click.option("--chosen", "--decision", help="What was decided.")
@click.option("--confidence", type=float, help="How sure the agent was, from 0 to 1.")
@click.option("--corrected", is_flag=True, default=None, help="The owner corrected it.")
@click.option("--figure", "figures", multiple=True, metavar="NAME=NUMBER")
@click.option("--tasks", type=int)
@click.option("--tiers", type=int)
@click.option("--outcome", metavar="pass|fail")
@click.option("--cause", help="Why the deployment failed, such as `ordering`.")
@click.option("--verdict", metavar="DEPLOY|FIX REQUIRED|BLOCKED")
@click.option("--critical", type=int, help="A verdict's count of critical findings.")
@click.option("--high", type=int)
@click.option("--medium", type=int)
@click.option("--low", type=int)
def command(kind: str | None, figures: tuple[str, ...], as_json: bool, **options: Any) -> None:
    given = {key: value for key, value in options.items() if value is not None}
    if figures:
        given["figures"] = {k.strip(): v.strip() for k, _, v in (f.partition("=") for f in figures)}
    if kind not in (None, "-"):
        events = [parse({"kind": kind, **given})]
    else:
        piped = sys.stdin is not None and not sys.stdin.isatty()
        events = parse_json(sys.stdin.buffer.read(INPUT_LIMIT + 1) if piped else b"", given)
    if not events:
        raise click.UsageError("Give a KIND, or events as JSON on stdin.")
    kept = record(open_store(), events, current_folder(), hosts.session_id())
    if kept < len(events):
        notice("Nothing is kept from an excluded project or a forgotten session.")
    answer(as_json, {"recorded": kept}, f"Recorded {count(kept, 'event')}.")
