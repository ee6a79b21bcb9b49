"""Made-up sessions in the formats of Codex and Gemini CLI."""

import json
import time
import uuid
from datetime import UTC, datetime


class _Written:
    def __init__(self, at):
        self.id, self.at, self.lines = str(uuid.uuid4()), at or time.time() - 7200, []

    def stamp(self, after=2):
        self.at += after
        moment = datetime.fromtimestamp(self.at, UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def save(self):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.writelines(json.dumps(line, separators=(",", ":")) + "\n" for line in self.lines)
        self.lines = []
        return self


class Rollout(_Written):
    """With `old`, as versions before 0.140 wrote it."""

    def __init__(self, root, folder, at=None, old=False, **meta):
        super().__init__(at)
        self.old, self.count = old, 0
        self.path = root / "2026/01/05" / f"rollout-{self.stamp()[:19]}-{self.id}.jsonl"
        self.add("session_meta", **{"id": self.id, "cwd": str(folder), "source": "cli", **meta})

    def add(self, kind, after=2, **payload):
        ordinal = {} if self.old else {"ordinal": self.count}
        self.count += 1
        self.lines.append(
            {"timestamp": self.stamp(after), **ordinal, "type": kind, "payload": payload}
        )
        return self

    def item(self, kind, **fields):
        item = {"type": kind, "id": f"exec-{uuid.uuid4()}", **fields}
        return self.add("event_msg", type="item_completed", item=item)

    def message(self, role, text, after=2):
        return self.add("response_item", after, type="message", role=role, content=[{"text": text}])

    def prompt(self, text, after=2):
        self.add("event_msg", after, type="task_started").message("user", text, after)
        if self.old:
            return self.add("event_msg", after, type="user_message", message=text)
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def say(self, text):
        return self.message("assistant", text).add("event_msg", type="task_complete")

    def call(self, name, given, output, *items, call_id=""):
        """`given` is a mapping for a function, and a text for a patch or a script."""
        call_id = call_id or f"call_{uuid.uuid4().hex}"
        kind = "custom_tool_call" if isinstance(given, str) else "function_call"
        how = {"input": given} if isinstance(given, str) else {"arguments": json.dumps(given)}
        self.add("response_item", type=kind, name=name, call_id=call_id, **how)
        for item in items:
            self.item(**item)
        return self.add("response_item", type=f"{kind}_output", call_id=call_id, output=output)

    def run(self, command, output="ok", code=0, **options):
        said = f"Wall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}"
        return self.call("exec_command", {"cmd": command}, said, **options)

    def edit(self, path):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch\n"
        return self.call("apply_patch", patch, "Exit code: 0\nOutput:\nSuccess.")


class Chat(_Written):
    def __init__(self, root, folder, at=None, attended=True, parent=None):
        super().__init__(at)
        self.project, self.attended = root / "project", attended and not parent
        self.project.mkdir(parents=True, exist_ok=True)
        (self.project / ".project_root").write_text(str(folder))
        name = f"{parent.id}/{self.id}" if parent else f"session-{self.stamp()[:10]}-{self.id[:8]}"
        self.path = self.project / "chats" / f"{name}.jsonl"
        kind = "subagent" if parent else "main"
        self.lines.append(
            {
                "sessionId": self.id,
                "projectHash": "0" * 64,
                "startTime": self.stamp(0),
                "kind": kind,
            }
        )
        self.logged_as = self.id

    def add(self, kind, *texts, **fields):
        content = [{"text": text} for text in texts]
        head = {"id": str(uuid.uuid4()), "timestamp": self.stamp(), "type": kind}
        self.lines.append({**head, "content": content, **fields})
        return self

    def enter(self, text):
        """Log it as typed, as only the terminal interface does."""
        log = self.project / "logs.json"
        entry = {
            "sessionId": self.logged_as,
            "type": "user",
            "message": text,
            "timestamp": self.stamp(),
        }
        entries = json.loads(log.read_text()) if log.exists() else []
        log.write_text(json.dumps([*entries, entry], indent=2))
        return self

    def prompt(self, text, *more):
        return (self.enter(text) if self.attended else self).add("user", text, *more)

    def say(self, text):
        return self.add("gemini", text)

    def call(self, name, given, status="success", **response):
        call = {"id": f"{name}_1", "name": name, "args": given, "status": "scheduled"}
        self.add("gemini", toolCalls=[call])
        done = {**call, "status": status, "result": [{"functionResponse": {"response": response}}]}
        self.lines.append({**self.lines[-1], "toolCalls": [done]})
        return self

    def run(self, command, output="ok", code=0):
        said = (
            f"Output: {output}\n{f'Exit Code: {code}{chr(10)}' * bool(code)}Process Group PGID: 7"
        )
        wrapped = f"<untrusted_context>\n{said}\n</untrusted_context>"
        return self.call("run_shell_command", {"command": command}, output=wrapped)

    def edit(self, path):
        given = {"file_path": path, "old_string": "a", "new_string": "b"}
        return self.call("replace", given, output="Done.")


def write_codex(root, folder):
    main = Rollout(root, folder).prompt("Tidy the parser").run("make", "No rule", 2)
    main.edit("parser.c").run("make all").say("Done.").save()
    source = {"subagent": {"thread_spawn": {"parent_thread_id": main.id}}}
    Rollout(root, folder, main.at, source=source).run("ls").say("Found it.").save()


def write_gemini(root, folder):
    main = Chat(root, folder).prompt("Tidy the parser").run("make", "No rule", 2)
    main.edit("parser.c").run("make all").say("Done.").save()
    Chat(root, folder, main.at, parent=main).prompt("Look").run("ls").say("Found it.").save()
