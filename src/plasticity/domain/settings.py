"""The settings. Each `Section` is one table of `config.toml`."""

from datetime import datetime, time
from typing import Annotated, ClassVar

import msgspec
from msgspec import Meta

FORMAT = 1
Share = Annotated[float, Meta(ge=0, le=1)]
Dollars = Annotated[float, Meta(ge=0, le=100_000)]
HOST_TITLES = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI"}
"""By the name that settings, options and `only` give each host."""
BACKENDS = (*HOST_TITLES, "anthropic", "openai", "none")
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`LogSettings` is the table `[log]`. Each field has a one-line docstring."""

    in_hook: ClassVar[bool] = False
    """Whether the snapshot carries this section for the hook."""

    @classmethod
    def table(cls) -> str:
        return cls.__name__.removesuffix("Settings").lower()


def sections() -> dict[str, type[Section]]:
    return {section.table(): section for section in Section.__subclasses__()}


class LearnSettings(Section, frozen=True):
    headless: bool = False
    """Also learn from headless and SDK sessions."""
    exclude: tuple[str, ...] = ()
    """Projects to keep nothing from: ids, names, origins, folders or folder globs."""
    min_observations_to_analyze: Annotated[int, Meta(ge=0)] = 20
    """Tool calls to log before habits and workflows are offered."""


class LogSettings(Section, frozen=True):
    days: Annotated[int, Meta(ge=1)] = 30
    """Days to keep the lean log's rows. Daily rollups stay."""
    details: bool = False
    """Also keep each call's redacted key input and an excerpt of its output."""


class DeliverSettings(Section, frozen=True):
    in_hook: ClassVar[bool] = True

    agent_types: tuple[str, ...] = ("*",)
    """The subagent types that get learnings as context. Guards hold in all of them."""
    match_tasks: bool = True
    """Add learnings to a subagent's task. If off, match on the parent's latest prompt."""


class GrowSettings(Section, frozen=True):
    min_learnings: Annotated[int, Meta(ge=2, le=12)] = 3
    """Related learnings that a cluster needs."""
    min_confidence: Share = 0.6
    """The mean confidence that a cluster needs."""
    max_clusters: Annotated[int, Meta(ge=1)] = 15
    """Clusters that one run proposes. The rest come when these are decided."""
    unused_days: Annotated[int, Meta(ge=0)] = 30
    """Days before `refine` offers to archive a grown file that was never used."""


class PromoteSettings(Section, frozen=True):
    min_projects: Annotated[int, Meta(ge=2)] = 2
    """Projects that must hold a learning before it is proposed as global."""
    min_confidence: Share = 0.8
    """The mean confidence that they must have."""


class DreamSettings(Section, frozen=True):
    stale_days: Annotated[int, Meta(ge=1)] = 90
    """Days without a firing or new evidence after which a learning is stale."""
    min_sessions: Annotated[int, Meta(ge=1)] = 20
    """Sessions since approval before a trigger is judged by how often it fires."""
    too_often: Share = 0.9
    """The share of sessions above which a trigger fires on nearly everything."""


class FeedbackSettings(Section, frozen=True):
    packs: tuple[str, ...] = ()
    """Packs of roles, domains and thresholds to use on top of the default one."""


class SessionSettings(Section, frozen=True):
    in_hook: ClassVar[bool] = True

    repeat_minutes: Annotated[int, Meta(ge=1)] = 30
    """Minutes before a tool reminder is repeated, and within which a paused call may be retried."""
    offer_keep: bool = True
    """Offer `/learn keep` when a prompt states a rule, at most twice a session."""
    continuity: bool = True
    """Tell a project's next session which files the last one touched."""


class ModelSettings(Section, frozen=True):
    backend: Annotated[str, Meta(pattern=f"(?i)^({'|'.join(BACKENDS)})$")] = "claude"
    """`claude`, `codex`, `gemini` (on its login), `anthropic`, `openai` (any server) or `none`."""
    name: str = "haiku"
    """The model to ask. With `codex` or `gemini`, the default means its own small model."""
    base_url: str = ""
    """The server of the `anthropic` or `openai` backend, such as `http://localhost:11434/v1`."""
    run_cap: Dollars = 1.0
    """Dollars that one run may spend."""
    week_cap: Dollars = 5.0
    """Dollars that may be spent in any seven days."""
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 120.0
    """Seconds that one call may take."""
    input_price: Dollars = 0.0
    """Dollars for a million input tokens. With both prices at 0, the list price is used."""
    output_price: Dollars = 0.0
    """Dollars for a million output tokens."""
    idle_minutes: Annotated[int, Meta(ge=0)] = 30
    """Minutes of silence after which a session counts as finished."""
    request_characters: Annotated[int, Meta(ge=2000)] = 40_000
    """The longest extract in one request. Lower it for a model with a small context."""


class LessonsSettings(Section, frozen=True):
    in_hook: ClassVar[bool] = True

    enabled: bool = True
    """Keep facts from sessions, and recall them as fenced data."""
    per_prompt: Annotated[int, Meta(ge=0, le=3)] = 2
    """The most lessons for one prompt. They count towards its cap of three items."""


class MatchSettings(Section, frozen=True):
    in_hook: ClassVar[bool] = True

    semantic: Annotated[str, Meta(pattern="(?i)^(async|wait|off)$")] = "async"
    """With the `semantic` extra: `async` never delays a prompt, `wait` does, `off` is off."""
    embedder: str = "Xenova/all-MiniLM-L6-v2"
    """The embedding model: a Hugging Face name, or a folder that holds the same files."""


class ArchiveSettings(Section, frozen=True):
    enabled: bool = True
    """After `init`, keep owner-only copies of the raw transcripts."""
    compress_days: Annotated[int, Meta(ge=0)] = 7
    """Days from processing a transcript to compressing its copy."""
    delete_days: Annotated[int, Meta(ge=0)] = 60
    """Days from processing a transcript to deleting its copy."""
    alert_gb: Annotated[float, Meta(gt=0)] = 2.0
    """The size above which you are told. Size alone never deletes anything."""


class KeepSettings(Section, frozen=True):
    backups: Annotated[int, Meta(ge=1)] = 3
    """Daily copies of the database to keep."""
    days: Annotated[int, Meta(ge=1)] = 30
    """Days to keep Plasticity's own logs, and the hook's state for an idle session."""


class ScheduleSettings(Section, frozen=True):
    sweep_minutes: Annotated[int, Meta(ge=1, le=1440)] = 30
    """Minutes between sweeps."""
    rotate_at: str = "04:15"
    """The local time of the daily rotation and backup."""
    weekly_day: str = "Sunday"
    """The day of the weekly job."""
    weekly_at: str = "17:00"
    """The local time of the weekly job."""

    def __post_init__(self) -> None:
        _ = self.rotate_time, self.weekly_time, self.weekday  # Refuse a bad one as it is read.

    @property
    def rotate_time(self) -> time:
        return _time("rotate_at", self.rotate_at)

    @property
    def weekly_time(self) -> time:
        return _time("weekly_at", self.weekly_at)

    @property
    def weekday(self) -> int:
        """Monday is 0."""
        typed = self.weekly_day.strip().capitalize().removesuffix("s")
        for number, day in enumerate(DAYS):
            if len(typed) >= 3 and day.startswith(typed):
                return number
        raise ValueError(f"`weekly_day` must be a day such as Sunday, not {self.weekly_day!r}")

    @property
    def minutes(self) -> range:
        """When in each hour a scheduler looks for a due sweep. Calendars can only divide hours."""
        step = max(step for step in range(1, 61) if 60 % step == 0 and step <= self.sweep_minutes)
        return range(0, 60, step)


def _time(name: str, text: str) -> time:
    typed = text.replace(" ", "")
    try:
        if typed[-1:] in ("m", "M"):
            return datetime.strptime(typed, "%I:%M%p" if ":" in typed else "%I%p").time()
        hour, minute, *_ = map(int, typed.split(":"))
        return time(hour, minute)
    except (ValueError, OverflowError):
        raise ValueError(f"`{name}` must be a time such as 17:00, not {text!r}") from None


class WebSettings(Section, frozen=True):
    idle_minutes: Annotated[float, Meta(gt=0, le=1440)] = 30
    """Stop the page after this long without a request from your browser."""
    lan_minutes: Annotated[float, Meta(gt=0, le=1440)] = 20
    """With `--lan`, stop the page this long after it started, idle or not."""
    lan_address: str = ""
    """The IPv4 address that `--lan` listens on. By default, that of the default route."""
