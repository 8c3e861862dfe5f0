# For a unit with a nurse at each bed: scores are still shown, but neither NEWS2 nor a late round pages.
# An example to backtest, not a recommendation.
hospital:
  alerts:
    news2: false
    overdue: false
