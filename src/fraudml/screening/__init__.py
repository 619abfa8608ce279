"""The main job: backtest, choose, fit, score and monitor."""
