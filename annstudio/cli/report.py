"""Write a Word report on a project's run or a saved network; or, for a run, the Python script that repeats it."""

import argparse
from pathlib import Path

from annstudio.cli.shared import tell
from annstudio.core.errors import FileError
from annstudio.core.text import msg
from annstudio.files.network_file import load
from annstudio.files.project_file import Entry, Project, load_project
from annstudio.files.report import Subject, write_report
from annstudio.files.script import script_of, step_of
from annstudio.files.writing import require_writable


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="FILE", help="a project (.annproj) or a network (.ann)")
    parser.add_argument("output", metavar="OUT", help="a report (.docx) or a script (.py)")
    parser.add_argument("--run", type=int, metavar="N", help="the run's number (default: the one that was on view)")
    parser.add_argument("--no-figures", action="store_true", help="leave the figures out, which needs no Qt")


def run(arguments: argparse.Namespace) -> None:
    require_writable(arguments.output, keep=[arguments.source])
    if Path(arguments.source).suffix.lower() == ".annproj":
        project = load_project(arguments.source)
    else:
        model = load(arguments.source)
        project = Project(None, model.network, runs=[Entry(1, model.network, model=model)])
    entry = _chosen(project, arguments.run)
    if Path(arguments.output).suffix.lower() != ".py":
        write_report(
            Subject.of(entry, project.study), arguments.output, None if arguments.no_figures else arguments.draw
        )
        return
    script = script_of(step_of(entry, project.runs))
    store = script.save(arguments.output)
    tell(
        filter(
            None, [script.caution, msg("The script reads its data from {path}.", path=str(store)) if store else None]
        )
    )


def _chosen(project: Project, number: int | None) -> Entry:
    trained = {entry.number: entry for entry in project.runs if entry.model}
    if not trained:
        raise FileError(msg("This project holds no trained network. Train one in the window, and save it again."))
    if number is None:
        return trained.get(-1 if project.shown is None else project.runs[project.shown].number, trained[max(trained)])
    if number not in trained:
        raise FileError(msg("There is no trained run {n}. Choose from: {names}.", n=number, names=list(trained)))
    return trained[number]
