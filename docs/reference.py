"""Write reference.md from the docstrings of the public surface: make reference"""

import inspect
import re
from pathlib import Path

import goeswith
from goeswith.catalog.fields import FIELDS

PAGE = Path(__file__).with_name("reference.md")
SECTION = re.compile(r"^(Args|Attributes|Returns|Raises):\n((?: .*\n?)+)", re.MULTILINE)
ENTRY = re.compile(r"^    (\S+): (.*(?:\n {5,}.*)*)", re.MULTILINE)


def markdown(docstring: str) -> str:
    def section(found: re.Match[str]) -> str:
        heading, body = found.groups()
        if heading == "Returns":
            return f"**Returns:** {' '.join(body.split())}\n"
        entries = [f"- `{name}`: {' '.join(text.split())}\n" for name, text in ENTRY.findall(body)]
        return ("**Raises**\n\n" if heading == "Raises" else "") + "".join(entries)

    return SECTION.sub(section, docstring + "\n").strip()


def call(name: str, function: object) -> str:
    signature = inspect.signature(function)
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return f"```python\n{name}{inspect.Signature(bare)}\n```"


def entry(name: str, thing: object, level: str) -> list[str]:
    signature = [call(name, thing)] if inspect.isroutine(thing) else []
    return [f"{level} {name}", *signature, markdown(inspect.getdoc(thing))]


def page() -> str:
    parts = [
        "# Reference",
        "Everything that `goeswith` exports. `make reference` writes this page.",
    ]
    for name in sorted(goeswith.__all__, key=lambda name: (name != "Stylist", name[0].isupper())):
        parts += entry(name, getattr(goeswith, name), "##")
        kinds = goeswith.Stylist.__mro__ if name == "Stylist" else ()
        for member in (member for kind in kinds for member in vars(kind)):
            if not member.startswith("_") and inspect.getdoc(getattr(goeswith.Stylist, member)):
                parts += entry(member, getattr(goeswith.Stylist, member), "###")
    rows = [
        f"| `{f.name}` | {f.description} | {'yes' * f.editable} | {'yes' * f.public} |"
        for f in FIELDS
    ]
    header = "| field | holds | can be edited | the server shows it |\n| --- | --- | --- | --- |"
    return "\n\n".join([*parts, "## An item's fields", "\n".join([header, *rows])]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
