"""The commands and their options. Each calls the function of its name in `fraudml.api`."""

import os
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option, Typer

from fraudml import api, progress
from fraudml.studies.request import STUDIES, Effort


class _OnFirstUse:
    """Stands in for `show`, which imports polars and so is too slow for `--help`."""

    def __getattr__(self, name: str) -> object:
        return resolve_name(f"fraudml.cli.show:{name}")


if TYPE_CHECKING:
    from fraudml.cli import show
else:
    show = _OnFirstUse()

# Help is plain because rich would double the time that it takes.
app = Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

Warehouse = Annotated[
    Path | None,
    Option(metavar="DIR", help="The warehouse folder. Default: FRAUDML_WAREHOUSE, or ./warehouse."),
]
Extracts = Annotated[
    Path | None,
    Argument(
        metavar="[FOLDER]",
        help="The downloads. Default: the last one, or extracts/ in the warehouse.",
    ),
]
Dataset = Annotated[str | None, Option(metavar="NAME", help="csmar, tej, tipdm or panel.")]
Language = Annotated[str | None, Option(metavar="en|zh", help="Default: report.language.")]
Study = Annotated[str, Argument(metavar="NAME", help=f"One of: {', '.join(STUDIES)}.")]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"fraudml {version('fraudml')}")
        raise Exit


@app.callback()
def fraudml(
    context: Context,
    warehouse: Warehouse = None,
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Rank listed companies by their risk of fraud, with reasons and an honest backtest."""
    if warehouse:
        os.environ["FRAUDML_WAREHOUSE"] = str(warehouse)
    if context.invoked_subcommand != "sql":
        context.with_resource(progress.shown())


@app.command()
def run(
    folder: Extracts = None,
    as_of: Annotated[
        str | None, Option(metavar="DATE", help="Use only what was known then. Default: today.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Run even if nothing has changed.")] = False,
    warehouse: Warehouse = None,
) -> None:
    """Build, backtest, fit, score, explain, publish and report."""
    show.run(api.run(folder, as_of=as_of, force=force, warehouse=warehouse))


@app.command()
def demo(
    firms: Annotated[int, Option(help="Firms in the market.")] = 400,
    years: Annotated[int, Option(help="Years of reports.")] = 14,
    seed: Annotated[int, Option(min=0, help="Another number gives another market.")] = 0,
    warehouse: Warehouse = None,
) -> None:
    """Run on an invented market, in a warehouse of its own."""
    show.demo(api.demo(firms=firms, years=years, seed=seed, warehouse=warehouse))


@app.command()
def build(folder: Extracts = None, warehouse: Warehouse = None) -> None:
    """Turn the downloads into the firm-year panel and the other marts."""
    show.build(api.build(folder, warehouse=warehouse))


@app.command()
def check(folder: Extracts = None, warehouse: Warehouse = None) -> None:
    """Say what each file was taken for, and what to download. Writes nothing."""
    show.check(api.check(folder, warehouse=warehouse))


@app.command()
def score(warehouse: Warehouse = None) -> None:
    """Score new filings with the champion, without refitting."""
    show.run(api.score(warehouse=warehouse))


@app.command()
def study(
    name: Study,
    dataset: Dataset = None,
    effort: Annotated[
        Effort, Option(case_sensitive=False, help="How large the searches are.")
    ] = "standard",
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler. Default: local cores.")
    ] = None,
    lag: Annotated[
        int | None, Option(help="Years from the features to the label. Default: the paper's.")
    ] = None,
    fraud_type: Annotated[
        list[str] | None, Option(metavar="CODE", help="A type that counts. Default: the paper's.")
    ] = None,
    adopt: Annotated[bool, Option("--adopt", help="Use the winner in later retrains.")] = False,
    precision: Annotated[
        float | None, Option(help="esg: the share of flagged firms that should be frauds.")
    ] = None,
    error_rate: Annotated[
        float | None, Option(help="esg: the share of frauds accepted among firms passed as clean.")
    ] = None,
    firm: Annotated[
        list[str] | None, Option(metavar="ID", help="esg: a firm to set against its industry.")
    ] = None,
    warehouse: Warehouse = None,
) -> None:
    """Run a published method, with its tables and figures."""
    result = api.study(
        name,
        dataset=dataset,
        effort=effort,
        cluster=cluster,
        lag=lag,
        fraud_types=fraud_type or (),
        precision=precision,
        error_rate=error_rate,
        firms=firm or (),
        warehouse=warehouse,
    )
    show.study(result)
    if adopt:
        show.blocks(api.adopt(name, dataset=result.dataset, warehouse=warehouse))


@app.command("adopt")
def adopt_winner(name: Study, dataset: Dataset = None, warehouse: Warehouse = None) -> None:
    """Use the winner of a finished study in later retrains."""
    show.blocks(api.adopt(name, dataset=dataset, warehouse=warehouse))


@app.command()
def schedule(
    cron: Annotated[str, Option(metavar="EXPR", help='When: "0 6 * * 1" is Mondays at 06:00.')],
    folder: Extracts = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="Such as Asia/Shanghai. Default: this machine's.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="The dashboard's port. 0: any.")] = 0,
    warehouse: Warehouse = None,
) -> None:
    """Retrain on a schedule, until stopped."""
    api.schedule(cron, folder, timezone=timezone, port=port, warehouse=warehouse)


@app.command()
def models(warehouse: Warehouse = None) -> None:
    """List the stored models."""
    show.models(api.models(warehouse=warehouse), api.is_invented(warehouse=warehouse))


@app.command()
def promote(model_id: str, warehouse: Warehouse = None) -> None:
    """Make a model the champion until it is released. This is also the rollback."""
    show.run(api.promote(model_id, warehouse=warehouse))


@app.command()
def release(dataset: Dataset = None, warehouse: Warehouse = None) -> None:
    """Let retrains replace a champion that was promoted by hand."""
    show.models(api.release(dataset, warehouse=warehouse), api.is_invented(warehouse=warehouse))
    show.blocks("The champion stays until a retrain passes the gate. `fraudml run` starts one.")


@app.command()
def explain(
    firm_id: str, dataset: Dataset = None, language: Language = None, warehouse: Warehouse = None
) -> None:
    """Show one firm's score, history and reasons."""
    view = api.explain(firm_id, dataset=dataset, language=language, warehouse=warehouse)
    show.firm(view, api.is_invented(warehouse=warehouse))


@app.command()
def sql(
    query: str,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write .csv, .xlsx, .parquet, .dta or .tex.")
    ] = None,
    warehouse: Warehouse = None,
) -> None:
    """Run a read-only query."""
    rows = api.sql(query, out, warehouse=warehouse)
    show.query(rows, out, api.is_invented(warehouse=warehouse))
    if "marts." in query.lower():
        is_panel = out is not None and "is_fraud" in rows.columns
        for caution in api.cautions(labels=is_panel, warehouse=warehouse):
            show.remark(caution)


@app.command()
def report(
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="A copy to pass on: .html for the page, .xlsx for the lists."),
    ] = None,
    language: Language = None,
    warehouse: Warehouse = None,
) -> None:
    """Write the report again from the tables, or the watchlists as a workbook."""
    show.blocks(f"Report: {api.report(out, language=language, warehouse=warehouse)}")


@app.command()
def prune(
    keep: Annotated[
        int | None, Option(metavar="N", help="Keep the newest N runs of each kind.")
    ] = None,
    before: Annotated[
        str | None, Option(metavar="DATE", help="Delete only runs started before this day.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List them and delete nothing.")] = False,
    warehouse: Warehouse = None,
) -> None:
    """Delete old runs, never a champion or the current watchlist."""
    runs = api.prune(keep=keep, before=before, dry_run=dry_run, warehouse=warehouse)
    show.pruned(runs, dry_run)
