import re
from collections import Counter
from pathlib import Path

import plasticity


def test_no_class_name_is_used_twice():
    sources = (
        p.read_text(encoding="utf-8") for p in Path(plasticity.__file__).parent.rglob("*.py")
    )
    names = Counter(
        name for text in sources for name in re.findall(r"(?m)^ *class (\w+)[(:]", text)
    )
    assert [name for name, times in names.items() if times > 1] == []
