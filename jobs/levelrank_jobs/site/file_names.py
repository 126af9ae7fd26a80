"""The names in a published site, which the pages link to and the batch writes."""

FRONT_PAGE = "index.html"
REPORT = "report.html"  # in each league's or backtest's folder
PIECES = "pieces"  # the folder of data beside a league's report
