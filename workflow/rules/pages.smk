rule claims:
    """Judge each claim on the numbers that its figure plots."""
    input:
        recipe=recipe("claims"),
        tables=[table(name) for name in RUN.offline],
    output:
        table=report(FIGURES / "claims.csv", "../report/claims.rst", "Claims"),
        page=FIGURES / "claims.html",
        statements=FIGURES / "statements.html",
        record=GENERATED / "claims/records/claims.json",
    log:
        LOGS / "claims/claims.log",
    resources:
        **resources("claims"),
    shell:
        python("claims.py")


rule index:
    """Show the whole run on one page, and each executed notebook on its own."""
    input:
        recipe=recipe("index"),
        claims=FIGURES / "claims.csv",
        notebooks=expand(EXECUTED / "{name}.ipynb", name=[*RUN.offline, *RUN.studies]),
    output:
        page=FIGURES / "index.html",
        notation=FIGURES / "notation.html",
        notebooks=expand(EXECUTED / "{name}.html", name=[*RUN.offline, *RUN.studies]),
        record=GENERATED / "index/records/index.json",
    log:
        LOGS / "index/index.log",
    resources:
        **resources("index"),
    shell:
        python("index.py")


rule seeds:
    """Repeat the simulations over several seeds, and give each verdict over them all."""
    input:
        recipe=recipe("seeds"),
        index=rules.index.output.page,  # for the figures and notebooks that these pages link to
        tables=tables_over_seeds(RUN.offline),
    output:
        table=FIGURES / "seeds/claims.csv",
        pages=expand(FIGURES / "seeds/{page}.html", page=["index", "claims", "statements"]),
        record=GENERATED / "seeds/records/seeds.json",
    log:
        LOGS / "seeds/seeds.log",
    resources:
        **resources("claims"),
    shell:
        python("seeds.py")
