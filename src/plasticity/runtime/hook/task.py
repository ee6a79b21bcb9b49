"""Learnings for a subagent's own task, added to the Agent call that starts it."""

from plasticity.runtime.hook.session import Session

AGENT_TOOLS = ("Agent", "Task")


def handle(session: Session) -> None:
    if session.payload.get("tool_name") not in AGENT_TOOLS:
        return
    from plasticity.runtime import context
    from plasticity.runtime.hook import prompt
    from plasticity.runtime.ledger import safe_name

    arguments = session.payload["tool_input"]
    agent_type = arguments.get("subagent_type") or "general-purpose"
    if "permissionDecision" in session.specific:
        return
    if not session.setting("deliver", "match_tasks") or not session.serves(agent_type):
        return
    task = arguments.get("prompt") or ""
    selection = prompt.select(
        session, f"{arguments.get('description') or ''}\n{task}", session.audience_of(agent_type)
    )
    # The subagent has no id yet, so the call stands for it.
    call = safe_name(session.payload.get("tool_use_id") or "task")
    parts = [context.render(session.fire([rule for _, rule in selection.rules], agent=call))]
    if selection.facts:
        parts.append(prompt.recall(session, [fact for _, fact in selection.facts], call))
    if text := "\n\n".join(filter(None, parts)):
        session.specific["updatedInput"] = {**arguments, "prompt": f"{task}\n\n{text}"}
