"""Renders a study's findings as its real report, without a warehouse."""

from fraudml.report.paper_files import write_paper
from fraudml.studies.write_up import write_up


def written(study, lab, findings, folder):
    return write_paper(write_up(study, lab, findings, facts={}, notices=[]).paper, folder)
