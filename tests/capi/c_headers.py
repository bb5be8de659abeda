"""What the public headers declare. They are formatted by clang-format, so patterns can read them."""

import re
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"


def without_comments(paths):
    return re.sub(
        r"/\*.*?\*/|//[^\n]*", "", "".join(path.read_text() for path in sorted(paths)), flags=re.DOTALL
    )


C = without_comments((INCLUDE / "kprof" / "c").glob("*.h"))

# By name: the return type, and each parameter's type and name.
FUNCTIONS = {
    name: (result.strip(), re.findall(r"\s*([^,]+?)\s*\b(\w+)(?:,|$)", parameters))
    for result, name, parameters in re.findall(r"KPROF_API ([^(;]*?)\b(kprof_\w+)\((.*?)\);", C, re.DOTALL)
}
# By name: the fields, in order.
STRUCTS = {
    name: re.findall(r"(\w+);", body)
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", C, re.DOTALL)
}
ENUMERATORS = set(re.findall(r"\b(KPROF_\w+) = ", C))
