"""Shapley values from their definition."""

from itertools import combinations
from math import comb

import numpy as np


def shapley(worth, n_players):
    """`worth` takes a boolean array that marks the players in the team."""
    players = np.arange(n_players)
    teams = [team for size in range(n_players + 1) for team in combinations(players, size)]
    worths = {team: worth(np.isin(players, team)) for team in teams}
    return np.array(
        [
            sum(
                (worths[tuple(sorted((*team, player)))] - worths[team])
                / (n_players * comb(n_players - 1, len(team)))
                for team in teams
                if player not in team
            )
            for player in players
        ]
    ).T
