"""Ratings linked through time in one sparse system. docs/dynamic.md gives the method.

record, timeline    the games in order of date, and their seasons and periods
nodes, prior        the unknowns, and the rows that link them
likelihoods         what a margin or a win says of an edge
outcomes            the chances of each result, from an edge
posterior           the ratings and their covariance, for given settings
evidence, tuning    the settings, from the marginal likelihood of earlier games
forecasts, draws    ratings at any later time
estimate            one season's view of the whole fit
kalman, replay      the same results night after night, without a fit for each
"""
