# Targets outside the default run. They declare no output, so they run whenever they are asked
# for, and no other rule can make them overwrite a committed file.


NUMBERS = [getattr(rules, name).output for name in [*RUN.offline, "claims"]]


rule verify:
    """Compare the run with data/reference/."""
    input:
        reference,
        NUMBERS,
    log:
        LOGS / "verify.log",
    localrule: True
    shell:
        upkeep("reference.py", "verify")


rule refresh:
    """Make the run the reference."""
    input:
        NUMBERS,
    log:
        LOGS / "refresh.log",
    localrule: True
    shell:
        upkeep("reference.py", "refresh")


rule gallery:
    """Publish every figure in docs/gallery/, with the verdicts over several seeds."""
    input:
        figures=[getattr(rules, name).output for name in RUN.figures],
        tables=tables_over_seeds(RUN.figures),
    log:
        LOGS / "gallery.log",
    localrule: True
    shell:
        upkeep("gallery.py", "{input.tables:q}")


rule tractometry_table:
    """Rebuild the real study's table from its source."""
    log:
        LOGS / "tractometry_table.log",
    localrule: True
    shell:
        upkeep("tractometry_table.py", "data/tractometry.csv")
