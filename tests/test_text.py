import polars as pl
from markdown_it import MarkdownIt

from fraudml import progress
from fraudml.cli.terminal import print_blocks, print_rows
from fraudml.text import Table, as_markdown

NAMES = ["[bold]x[/] :smile:", "<script>a|b</script>", "![a](b) *c* `d`", "*ST 中文"]


def test_names_stay_text_in_the_terminal(capsys):
    rows = pl.DataFrame({"[red]name": [*NAMES, "\x1b[2Jgone"]})
    print_blocks([*rows[:, 0], Table("[b]title", rows)])
    print_rows(rows)
    with progress.shown(), progress.step(NAMES[0]):
        progress.say("\x1b]0;title\x07")
    out, err = capsys.readouterr()
    assert all(out.count(name) == 3 for name in NAMES)
    assert "[b]title" in out and NAMES[0] in err
    assert "\x1b" not in out + err


def test_names_stay_text_in_markdown():
    markdown = as_markdown([Table("title", pl.DataFrame({"name": NAMES, "n": range(4)}))])
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert [child.content for child in inline][3::2] == NAMES


def test_progress_is_silent_unless_asked_for(capsys):
    with progress.step("work", total=2) as step:
        step.advance()
        progress.say("word")
    assert capsys.readouterr() == ("", "")
