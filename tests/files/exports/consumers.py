"""The real programs that read the exports. Each takes {name: case} and gives {name: {answer: values}}."""

import ast
import datetime
import json
import math
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import openpyxl
import pytest

from annstudio.core.table import is_date, is_text
from annstudio.files.exports import export

GCC = ["gcc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]


def require(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("ANNSTUDIO_ALL_CONSUMERS") else pytest.skip)(f"{program} is not installed")


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert not (folder / "pwned").exists()
    return done.stdout


def columns(case):
    return {name: case.rows[name] for name in case.model.inputs.names + case.model.targets.names * case.model.forecasts}


def days(column):
    return (column - np.datetime64("1970-01-01")) / np.timedelta64(1, "D") if is_date(column) else column


def plain_rows(case):
    """As Python's own values, with None for a blank."""
    lists = [(own.astype("M8[s]") if is_date(own) else own).tolist() for own in columns(case).values()]
    return [[None if cell != cell or cell == "" else cell for cell in row] for row in zip(*lists, strict=True)]


def named(case, rows):
    return dict(zip(case.expected, zip(*rows, strict=True), strict=True))


_PYTHON = """
import json, pathlib, runpy
results = []
for stem, names, rows in json.loads(pathlib.Path("rows.json").read_text()):
    net = runpy.run_path(stem + ".py", run_name="__main__")
    state, own = net["start"]() if "start" in net else None, []
    for row in (dict(zip(names, row)) for row in rows):
        try:
            answers, state = net["step"](state, row) if state else (net["predict"](row, further=True), None)
        except ValueError:
            answers = {}
        own.append(answers)
    results.append(own)
print(json.dumps(results))
"""


def python(cases, folder):
    jobs = []
    for at, case in enumerate(cases.values()):
        export(case.model, folder / f"net{at}.py")
        jobs.append([f"net{at}", list(columns(case)), plain_rows(case)])
    (folder / "rows.json").write_text(json.dumps(jobs, default=datetime.datetime.isoformat))
    # Without the site folder, nothing but the standard library can be imported.
    *checks, results = run([sys.executable, "-I", "-S", "-W", "error", "-c", _PYTHON], folder).splitlines()
    assert sum("check rows agree" in line for line in checks) == len(cases)
    return {
        name: {key: [row.get(key) for row in rows] for key in max(rows, key=len)}
        for name, rows in zip(cases, json.loads(results), strict=True)
    }


def c(cases, folder):
    require("gcc")
    results = {}
    for at, (name, case) in enumerate(cases.items()):
        net, steps = f"net{at}", not case.model.by_row
        export(case.model, folder / f"{net}.c")
        lines = [f"static double state[9999]; {net}_start(state);" if steps else "", "double out[99];"]
        for row in zip(*map(days, columns(case).values()), strict=True):
            given = [
                f'{net}_level({column}, "{"".join(f"{chr(92)}{byte:03o}" for byte in cell.encode())}")'
                if isinstance(cell, str)
                else repr(float(cell)).replace("nan", "NAN")
                for column, cell in enumerate(row)
            ]
            call = f"{net}_step(state, " if steps else f"{net}_predict("
            lines.append(f"{{ int code = {call}(double[]){{{', '.join(given)}}}, out);")
            lines.append("if (code != !!isnan(out[0])) return 3; }")
            for column, wanted in enumerate(case.expected.values()):
                label, number = f"hex({net}_label({column}, out[{column}]));", f'printf("%.17g,", out[{column}]);'
                lines.append(label if is_text(wanted) else number)
            lines.append('puts("");')
        (folder / "driver.c").write_text(
            f'#define ANN_CHECK\n#define main own_check\n#include "{net}.c"\n#undef main\n'
            'void hex(const char *s) { while (*s) printf("%02x", (unsigned char)*s++); printf(","); }\n'
            f"int main(void) {{ {chr(10).join(lines)}\nreturn own_check(); }}\n"
        )
        run([*GCC, "driver.c", "-o", "driver", "-lm"], folder)
        *rows, check = run([folder / "driver"], folder).splitlines()
        assert "check rows agree" in check
        results[name] = parsed(case, rows)
    return results


def parsed(case, lines):
    """From lines of numbers, and of text in hexadecimal, each followed by a comma."""
    return {
        name: [bytes.fromhex(cell).decode() if is_text(case.expected[name]) else float(cell) for cell in cells]
        for name, cells in named(case, [line.split(",")[:-1] for line in lines]).items()
    }


_OCTAVE = """
1;
function show(cells)
  for row = 1:rows(cells)
    for value = cells(row, :)
      if ischar(value{1}), printf('%s,', sprintf('%02x', double(value{1}))); else printf('%.17g,', value{1}); end
    end
    printf('\\n');
  end
end
"""


def octave(cases, folder):
    require("octave")
    script = [_OCTAVE]
    for at, case in enumerate(cases.values()):
        export(case.model, folder / f"net{at}.m")
        rows = (
            ", ".join(f"char({list(cell.encode())})" if isinstance(cell, str) else repr(float(cell)) for cell in row)
            for row in zip(*map(days, columns(case).values()), strict=True)
        )
        script.append(f"given = {{{'; '.join(rows)}}};")
        if case.model.by_row:
            script.append(f"[~, labels] = net{at}(given); show(labels);")
        else:
            script.append(f"[a, state] = net{at}(given(1:3, :)); show(num2cell([a; net{at}(given(4:end, :), state)]));")
        script.append(f"net{at}();")
    (folder / "driver.m").write_text("\n".join(script))
    lines, results = iter(run(["octave", "--no-gui", "--norc", "--no-history", "driver.m"], folder).splitlines()), {}
    for name, case in cases.items():
        results[name] = parsed(case, [next(lines) for _ in range(case.rows.rows)])
        assert "check rows agree" in next(lines)
    return results


def onnx(cases, folder):
    import onnx
    import onnxruntime

    results = {}
    for name, case in cases.items():
        export(case.model, path := folder / "net.onnx")
        onnx.checker.check_model(path, full_check=True)
        session = onnxruntime.InferenceSession(path)
        outputs = session.run(None, {key: np.array(days(column)) for key, column in columns(case).items()})
        results[name] = {port.name: own.tolist() for port, own in zip(session.get_outputs(), outputs, strict=True)}
    return results


def typed_into(path, rows):
    """Saving with openpyxl drops every stored value, so that only the formulas are left."""
    book = openpyxl.load_workbook(path)
    for row, cells in enumerate(rows, 6):
        for column, value in enumerate(cells, 1):
            cell = book.worksheets[0].cell(row, column)
            cell.value = value
            if isinstance(value, str):
                cell.data_type = "s"
    book.save(path)


def recalculated(paths, folder):
    require("soffice")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    run(["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", *paths], folder)
    return [folder / "done" / path.name for path in paths]


def cells_of(path, sheet=0):
    """The stored values."""
    rows = openpyxl.load_workbook(path, read_only=True, data_only=True).worksheets[sheet].iter_rows(values_only=True)
    return [["" if cell is None else cell for cell in row] for row in rows]


def libreoffice(cases, folder):
    require("soffice")
    paths = [folder / f"net{at}.xlsx" for at in range(len(cases))]
    for path, case in zip(paths, cases.values(), strict=True):
        export(case.model, path)
        typed_into(path, plain_rows(case))
    results = {}
    for (name, case), path in zip(cases.items(), recalculated(paths, folder), strict=True):
        header, *rows = (row[len(columns(case)) : -1] for row in cells_of(path)[4 : 5 + case.rows.rows])
        results[name] = dict(zip(header, zip(*rows, strict=True), strict=True))
    return results


def by_hand(cases, folder):
    """Works through the formula's text line by line, knowing only what its reader would."""

    class Elements(dict):
        def __getitem__(self, at):
            return [self[k] for k in range(at.start, at.stop + 1)] if isinstance(at, slice) else self.get(at)

        def __iter__(self):
            return iter(self.values())

    results = {}
    for name, case in cases.items():
        export(case.model, path := folder / "net.txt")
        text, rows = path.read_text("utf-8").replace("\n      ", " "), []
        inputs, rest = text.split("# Inputs\n")[1].split("\n\n", 1)
        notes = dict(zip(columns(case), re.findall("    # (.*)", inputs), strict=True))
        steps, answers = ("\n" + rest).split("\n# Answers\n")
        for row in zip(*map(days, columns(case).values()), strict=True):
            given = {}
            for (key, note), cell in zip(notes.items(), row, strict=True):
                marks, fill = re.search(r"A blank(?:, or (.*),)? counts as (.*)\.$", note).groups()
                blank = cell == "" or cell != cell or cell in ast.literal_eval(f"[{marks or ''}]")
                cell = f"{cell:g}" if "“" in fill and not isinstance(cell, str) and not blank else cell
                given[key] = (fill[1:-1] if "“" in fill else float(fill)) if blank else cell
            scope = {**vars(math), "given": given, "winner": lambda v: int(np.argmax(list(v))) + 1}
            scope |= {key: Elements() for key in re.findall(r"^(\w+)\[", text, re.MULTILINE)}
            code = re.sub("“(.*?)”", r"given['\1']", re.sub("== “(.*?)”", r"== '\1'", inputs))
            exec((code + steps).replace("^", "**").replace("..", ":"), scope)
            rows.append({})
            for key, sum_, labels in re.findall(r"^“(.*)” = (.*)((?:\n    # .*)*)", answers, re.MULTILINE):
                value, labels = eval(sum_.replace("..", ":"), scope), re.findall("“(.*)”", labels)
                rows[-1][key] = labels[int(value) - 1] if labels else value
        results[name] = {key: [row[key] for row in rows] for key in rows[0]}
    return results
