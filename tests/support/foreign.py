"""Made-up files in other learning tools' formats."""

import json

from plasticity.features.interchange.importing import import_paths
from plasticity.learn.projects import NO_PROJECT


def instinct(name="pin-images", action="Pin base images by digest.", evidence="", **keys):
    keys = {"id": name, "trigger": "when editing a Dockerfile", "confidence": 0.8, **keys}
    head = "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)
    evidence = evidence and f"\n## Evidence\n- {evidence}\n"
    return f"---\n{head}---\n\n# A title\n\n## Action\n{action}\n{evidence}"


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, (str, bytes)):
        content = json.dumps(content, indent=2)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def bring(machine, content, name="in.md", **options):
    """Save a file outside any project, and import it."""
    path = save(machine.home / "brought" / name, content)
    return import_paths(machine.store, [path], NO_PROJECT, **options)


def learnings(imported):
    return [each.learning for each in imported.proposals]
