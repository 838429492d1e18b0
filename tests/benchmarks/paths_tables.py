"""The tables, files and runs that paths.py times things on. Each is made when it is first asked for."""

from functools import cached_property

import numpy as np
import pandas as pd

import annstudio as ann

WIDE = "wide"
WIDE_ROWS, WIDE_COLUMNS = 2000, 2000
CITIES = ["北京", "上海", "广州", "深圳", "成都", "武汉", "西安", "哈尔滨"]
MOST_SHEET_ROWS = 200_000
"""Longer workbooks take minutes to make."""


def mixed_frame(rows, numbers=8):
    """A plant's log: a code, a time, numbers of all sizes with blanks, categories, a remark, and a yield to predict."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(numbers, rows))
    columns = {
        "sample": np.char.add("S-", rng.permutation(rows).astype(str)),
        "time": np.datetime64("2020-01-01T00:00:00") + np.cumsum(rng.integers(30, 240, rows)),
    }
    for at, values in enumerate(x):
        values = (np.exp(values) if at % 3 == 2 else values + at) * 10.0 ** (at % 4)
        columns[f"x{at}"] = np.where(rng.random(rows) < 0.03 * (at % 2), np.nan, values.round(4 - at % 4))
    city, shift = rng.integers(len(CITIES), size=rows), rng.integers(4, size=rows)
    columns["城市"] = np.take(CITIES, city)
    columns["shift"] = np.take(["early", "late", "night", ""], shift)
    columns["remark"] = np.take(["", "", "", "checked, twice", "ok"], rng.integers(5, size=rows))
    columns["yield"] = (50 + 9 * np.sin(x[0]) + 4 * x[1] * x[2] + city + 2 * shift + rng.normal(size=rows)).round(2)
    return pd.DataFrame(columns)


class Bench:
    def __init__(self, size, folder, key="bp"):
        self.key = key
        self.wide = size == WIDE
        self.rows = WIDE_ROWS if self.wide else int(size)
        self.folder = folder / size
        self.folder.mkdir(parents=True, exist_ok=True)

    def file(self, name, write):
        if not (path := self.folder / name).exists():
            write(draft := path.with_stem("draft"))
            draft.rename(path)
        return path

    def out(self, suffix):
        return self.folder / f"out{suffix}"

    @cached_property
    def frame(self):
        return mixed_frame(self.rows, WIDE_COLUMNS - 6 if self.wide else 8)

    def text(self, name, change=lambda frame: frame, **how):
        return self.file(f"{name}.csv", lambda path: change(self.frame).to_csv(path, index=False, **how))

    @property
    def csv(self):
        return self.text("mixed")

    @property
    def workbook(self):
        return self.file("sheet.xlsx", lambda path: self.frame.to_excel(path, index=False, engine="xlsxwriter"))

    @property
    def pasted(self):
        return self.text("tabs", sep="\t").read_text("utf-8")

    @cached_property
    def table(self):
        return ann.read_table(self.csv)

    def fresh_table(self):
        """Without anything that earlier work has remembered about it."""
        return ann.Table(dict(self.table), name=self.table.name, blanked=self.table.blanked)

    @cached_property
    def network(self):
        """Quick to train at any size, since training is not what is timed here."""
        if self.key != "bp":
            plain = ann.network(self.key)
            return plain.changed({"epochs": 3} if "epochs" in plain.as_text() else {})
        trainer = (
            {"trainer": "lm"} if self.rows * len(self.table) < 10**5 else {"trainer": "adam", "trainer.batch": 500}
        )
        return ann.network("bp", hidden=10, epochs=3, restarts=1, **trainer)

    @cached_property
    def result(self):
        result = ann.train(self.network, self.table)
        assert result.verdict
        return result

    @cached_property
    def classifier(self):
        return ann.train(self.network, self.table, targets="城市")

    @cached_property
    def project(self):
        """Three runs on one table."""
        entry = {"network": self.network, "table": self.table, "result": self.result, "model": self.result.model}
        return ann.Project(self.table, self.network, runs=[ann.Entry(n, **entry) for n in (1, 2, 3)], shown=0)

    @property
    def network_file(self):
        return self.file(f"{self.key}.ann", lambda path: ann.save(self.result.model, path))

    @property
    def project_file(self):
        return self.file(f"{self.key}.annproj", lambda path: ann.save_project(self.project, path))

    @cached_property
    def series(self):
        steps = np.arange(self.rows)
        noise = np.random.default_rng(0).normal(size=self.rows)
        hours = np.datetime64("1910-01-01T00", "s") + 3600 * steps
        return ann.Table({"hour": hours, "demand": 100 + 20 * np.sin(steps * np.pi / 12) + noise})

    @cached_property
    def forecaster(self):
        return ann.network("narx", delays=3, hidden=2, epochs=2)

    @cached_property
    def forecast_result(self):
        return ann.train(self.forecaster, self.series)

    @property
    def forecaster_file(self):
        return self.file("forecaster.ann", lambda path: ann.save(self.forecast_result.model, path))
