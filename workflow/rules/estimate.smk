rule run_estimators:
    """Run the estimators on each case of a batch."""
    input:
        recipe=recipe("run_estimators"),
        cases=GENERATED / "{figure}/batches/{batch}.cases.json",
        draws=GENERATED / "{figure}/batches/{batch}.draws.npz",
    output:
        estimates=GENERATED / "{figure}/batches/{batch}.estimates.parquet",
        record=GENERATED / "{figure}/records/run_estimators.{batch}.json",
    log:
        LOGS / "{figure}/run_estimators.{batch}.log",
    priority: 1
    threads: 1  # BLAS results change in the last bits with the number of threads
    resources:
        **resources("estimate"),
    shell:
        python("run_estimators.py")


rule summarise_batches:
    """Join a figure's batches, and reduce them."""
    input:
        recipe=recipe("summarise_batches"),
        batches=each_batch(rules.run_estimators.output.estimates),
    output:
        estimates=GENERATED / "{figure}/estimates.parquet",
        record=GENERATED / "{figure}/records/summarise_batches.json",
    log:
        LOGS / "{figure}/summarise_batches.log",
    resources:
        **resources("summarise"),
    shell:
        python("summarise_batches.py")
