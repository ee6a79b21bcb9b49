"""Tells a message's own words from the code and the quotes in it."""

_FENCES = ("```", "~~~")
_PAIRS = ("``", "“”", '""', "«»")


def without_blocks(text: str) -> str:
    """Without fenced code and block quotes."""
    if not ("```" in text or "~~~" in text or ">" in text):
        return "\n".join(text.splitlines()).strip()
    lines, fence = [], ""
    for line in text.splitlines():
        start = line.lstrip()
        if fence:
            fence = "" if start.startswith(fence) else fence
        elif start.startswith(_FENCES) and start[:3] not in start.lstrip(start[0]):
            fence = start[: len(start) - len(start.lstrip(start[0]))]
        elif not start.startswith(">"):
            lines.append(line)
    return "\n".join(lines).strip()


def own_words(text: str) -> str:
    """Also with nothing between quotation marks or backticks."""
    return "\n".join(map(_unquoted, without_blocks(text).replace("``", "`").split("\n")))


def unstyled(text: str) -> str:
    """Without Markdown's emphasis, and with plain apostrophes."""
    return text.replace("*", "").replace("__", "").replace("’", "'")


def _unquoted(line: str) -> str:
    for marks in _PAIRS:
        if marks[0] not in line:
            continue
        kept, at = [], 0
        while (start := line.find(marks[0], at)) >= 0 and (
            end := line.find(marks[1], start + 1)
        ) > 0:
            kept.append(line[at:start] + marks)
            at = end + 1
        line = "".join(kept) + line[at:]
    return line
