"""Every command and Python entry point, timed in a fresh process, on invented markets."""

import argparse
import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from benchmarks.processes import FRAUDML, Usage, measure
from benchmarks.timing import print_table
from fraudml import api
from fraudml.studies.request import STUDIES

SIZES = {
    "small": {"firms": 400, "years": 14},
    "papers": {"firms": 4_000, "years": 20, "inputs": 240},
    "tenfold": {"firms": 40_000, "years": 20, "inputs": 240},
}
SAMPLES = """
from fraudml.home import Home
from fraudml.warehouse.marts import load_samples
from fraudml.warehouse.reading import published
with published(Home.locate()) as db:
    samples = load_samples(db, "csmar")
X, y = samples.X, samples.keys["is_fraud"].fill_null(False).to_numpy()
"""
FOREST = SAMPLES + "from fraudml.models import ForestClassifier\nm = ForestClassifier().fit(X, y)\n"
SHAP = FOREST + "from fraudml.explain import shap_values\nshap_values(m, X[-1000:])"
PROBIT = SAMPLES + (
    "import numpy\nfrom fraudml.models import BayesianProbit\n"
    "BayesianProbit(2000, 1, 200).fit(numpy.nan_to_num(X[:, :13]), y)"
)


@dataclass(frozen=True)
class Case:
    """One piece of work, as command-line arguments and as Python. Braces are filled in."""

    name: str
    cli: str | None
    python: str
    needs_run: bool = True
    until: str | None = None


CASES = [
    Case("help", "--help", "pass", needs_run=False),
    Case(
        "demo",
        "demo --firms {firms} --years {years} --warehouse demo",
        "api.demo(firms={firms}, years={years}, warehouse='demo')",
        needs_run=False,
    ),
    Case("check", "check ../extracts", "api.check('../extracts')", needs_run=False),
    *(
        Case(
            name,
            "build ../extracts --warehouse built",
            "api.build('../extracts', warehouse='built')",
            needs_run=False,
        )
        for name in ("build", "build-unchanged")
    ),
    Case("run", "run ../extracts", "api.run('../extracts')", needs_run=False),
    Case("run-unchanged", "run", "api.run()"),
    Case("score", "score", "api.score()"),
    Case("models", "models", "api.models()"),
    Case("promote", "promote {model}", "api.promote('{model}')"),
    Case("release", "release", "api.release()"),
    Case("explain", "explain {firm}", "api.explain('{firm}')"),
    Case("sql", "sql 'from results.watchlist limit 20'", "api.sql('from results.watchlist')"),
    Case(
        "export",
        "sql 'from marts.samples_csmar' --out panel.dta",
        "api.sql('from marts.samples_csmar', 'panel.dta')",
    ),
    Case("report", "report", "api.report()"),
    Case("workbook", "report --out list.xlsx", "api.report('list.xlsx')"),
    *(
        Case(name, f"study {name} --effort quick", f"api.study('{name}', effort='quick')")
        for name in STUDIES
    ),
    Case("adopt", "adopt segmented", "api.adopt('segmented')"),
    Case("prune", "prune --keep 1", "api.prune(keep=1)"),
    Case(
        "schedule",
        "schedule --cron '0 0 1 1 *'",
        "with progress.shown(): api.schedule('0 0 1 1 *')",
        until="Prefect is at",
    ),
    Case("load_samples", None, SAMPLES),
    Case("ForestClassifier", None, FOREST),
    Case("shap_values", None, SHAP),
    Case("BayesianProbit", None, PROBIT),
]
# A case that undoes or reuses another's work runs after it.
PRECEDED_BY = {"build-unchanged": "build", "release": "promote", "adopt": "segmented"}


def chosen_cases(names: list[str]) -> list[Case]:
    wanted = {*names, *(PRECEDED_BY.get(name) for name in names)}
    if any(case.needs_run for case in CASES if case.name in wanted):
        wanted.add("run")
    return [case for case in CASES if case.name in wanted]


def time_cases(cases: list[Case], interface: str, size: dict) -> Iterator[tuple[str, str, Usage]]:
    """Run in the current folder, which starts empty and has the extracts beside it."""
    values = dict(size)
    for case in cases:
        if interface == "cli" and case.cli:
            arguments = shlex.split(case.cli.format(**values))
            yield case.name, "cli", measure([*FRAUDML, *arguments], case.until)
        else:
            code = "from fraudml import api, progress\n" + case.python.format(**values)
            yield case.name, "python", measure([sys.executable, "-c", code], case.until)
        if case.name == "run":
            values |= api.sql(
                "select firm_id as firm, model_id as model from results.watchlist "
                "where dataset = 'csmar'",
                warehouse="warehouse",
            ).row(0, named=True)


def main() -> None:
    names, interfaces = [case.name for case in CASES], ["cli", "python"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--commands", nargs="+", choices=names, default=names)
    parser.add_argument("--interfaces", nargs="+", choices=interfaces, default=interfaces)
    options = parser.parse_args()
    os.environ.pop("FRAUDML_WAREHOUSE", None)
    at_papers = {}
    for name, size in SIZES.items():
        if name not in options.sizes:
            continue
        rows = []
        with tempfile.TemporaryDirectory() as scratch:
            # In a process of its own, so that its memory is given back before anything is timed.
            write = f"write_market({str(Path(scratch, 'extracts'))!r}, **{size})"
            measure([sys.executable, "-c", f"from fraudml.demo import write_market; {write}"])
            for interface in options.interfaces:
                # The estimators have no command, and are timed once.
                is_first = interface == options.interfaces[0]
                cases = [case for case in chosen_cases(options.commands) if case.cli or is_first]
                Path(scratch, interface).mkdir()
                with chdir(Path(scratch, interface)):
                    for case, through, usage in time_cases(cases, interface, size):
                        print(name, through, case, usage, file=sys.stderr)
                        if name == "papers":
                            at_papers[through, case] = usage.seconds
                        base = at_papers.get((through, case))
                        growth = f"{usage.seconds / base:.1f}x" if base else ""
                        rows.append([case, through, usage.seconds, usage.megabytes, growth])
        columns = ["command", "interface", "seconds", "peak MB", "time against the papers' size"]
        print_table(f"{name}: {size['firms']:,} firms, {size['years']} years", columns, rows)


if __name__ == "__main__":
    main()
