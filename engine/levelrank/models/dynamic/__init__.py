"""Ratings linked through time in one sparse system. docs/dynamic.md gives the method.

record, timeline     the games in order of date, and their seasons
nodes, prior         the unknowns, and the rows that link them
likelihoods          what a margin or a win says of an edge
posterior            the unknowns and their covariance, for given settings
evidence, tuning     the settings, from the marginal likelihood of earlier games
forecasts, draws     ratings and edges at any later time; outcomes turns them into chances
tables, estimate     each season's view of the whole fit
kalman, replay       the same results night after night, for history and backtest
"""
