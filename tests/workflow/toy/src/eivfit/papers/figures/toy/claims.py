from eivfit.papers.findings import Finding
from eivfit.papers.verdicts import grade


def judge(table):
    first, last = table["error"].iloc[[0, -1]]
    yield Finding("falls", grade(last < first), {"first": first, "last": last})
