# The reader's own estimators. Their files are apart, so they can change no verdict.


rule fit_own:
    """Run one of the configuration's `estimators` on each case of a batch."""
    input:
        recipe=recipe("fit_own"),
        cases=rules.draw_data.output.cases,
        draws=rules.draw_data.output.draws,
    output:
        estimates=GENERATED / "{figure}/batches/{batch}.own.{estimator}.parquet",
        record=GENERATED / "{figure}/records/fit_own.{estimator}.{batch}.json",
    log:
        LOGS / "{figure}/fit_own.{estimator}.{batch}.log",
    priority: 1
    threads: 1
    resources:
        **resources("estimate"),
    shell:
        python("run_estimators.py")


rule summarise_own:
    """Reduce its batches as the figure does its own, against which its scores are paired."""
    input:
        recipe=recipe("summarise_own"),
        batches=each_batch(rules.run_estimators.output.estimates),
        own=each_batch(rules.fit_own.output.estimates),
    output:
        estimates=GENERATED / "{figure}/own.{estimator}.parquet",
        record=GENERATED / "{figure}/records/summarise_own.{estimator}.json",
    log:
        LOGS / "{figure}/summarise_own.{estimator}.log",
    resources:
        **resources("summarise"),
    shell:
        python("summarise_batches.py")
