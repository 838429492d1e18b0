"""Keeps zh_CN.po in step with the source.

    python resources/translations/catalogue.py > missing.txt          drop dead ids, and number the untranslated ones
    python resources/translations/catalogue.py missing.txt done.txt   merge lines of "number translation"

A translation can also be typed straight into the .po file.
"""

import ast
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

CATALOGUE = Path(__file__).resolve().with_name("zh_CN.po")
PACKAGE = CATALOGUE.parents[2] / "annstudio"
_ID_ARGUMENTS = {"msg": slice(0, 1), "tr": slice(0, 1), "counted": slice(1, 3)}
_NUMBERED = re.compile(r"^(\d+) (.+)$", re.MULTILINE)


def id_arguments(package: Path = PACKAGE) -> Iterator[tuple[str, ast.expr]]:
    """Each expression that is passed as an id, after the name of its file, in reading order."""
    for path in sorted(package.rglob("*.py")):
        found = [
            argument
            for node in ast.walk(ast.parse(path.read_bytes(), path))
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _ID_ARGUMENTS
            for argument in node.args[_ID_ARGUMENTS[node.func.id]]
        ]
        for argument in sorted(found, key=lambda one: (one.lineno, one.col_offset)):
            yield path.relative_to(package).as_posix(), argument


def source_ids(package: Path = PACKAGE) -> dict[str, str]:
    """Every id, with the first file that uses it."""
    ids: dict[str, str] = {}
    for file, argument in id_arguments(package):
        if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
            ids.setdefault(argument.value, file)
    return ids


def placeholders(text: str) -> set[str]:
    return set(re.findall(r"\{(\w+)\}", text))


def read(path: Path = CATALOGUE) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def translations(catalogue: Catalog) -> dict[str, str]:
    return {str(entry.id): str(entry.string) for entry in catalogue if entry.id and entry.string}


def write(ids: dict[str, str], known: dict[str, str], path: Path = CATALOGUE) -> None:
    """Sorted by id and without places, so that moving code changes nothing here."""
    catalogue = read(path)
    for id in [entry.id for entry in catalogue if entry.id]:
        catalogue.delete(id)
    for id in sorted(ids):
        catalogue.add(id, known.get(id, "")).flags.clear()
    with path.open("wb") as file:
        write_po(file, catalogue, width=0)


def listing(missing: dict[str, str]) -> Iterator[str]:
    last = None
    for number, (id, file) in enumerate(missing.items(), 1):
        if file != last:
            yield f"# {file}"
        last = file
        yield f"{number} {json.dumps(id, ensure_ascii=False)}"


def paired(listed: str, done: str) -> Iterator[tuple[str, str]]:
    """Ids and their translations, matched by number. Quote a translation that starts or ends with a space."""
    ids = {number: json.loads(quoted) for number, quoted in _NUMBERED.findall(listed)}
    for number, text in _NUMBERED.findall(done):
        translation = json.loads(text) if text.startswith('"') else text.strip().replace("\\n", "\n")
        if placeholders(translation) == placeholders(ids[number]):
            yield ids[number], translation
        else:
            print(f"{number} is left out, as its placeholders differ from those of: {ids[number]}", file=sys.stderr)


def main(files: list[str]) -> None:
    ids, known = source_ids(), translations(read())
    if files:
        known.update(paired(*(Path(name).read_text(encoding="utf-8") for name in files)))
    write(ids, known)
    missing = {id: file for id, file in ids.items() if id not in known}
    if not files:
        sys.stdout.buffer.write("".join(f"{line}\n" for line in listing(missing)).encode())
    print(f"{len(missing)} of {len(ids)} are untranslated.", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
