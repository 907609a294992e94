rule fit_study:
    """Analyse a study of the configuration, as `eivfit fit` does."""
    input:
        recipe=recipe("fit_study"),
        # The recipe has their hashes, so their dates do not count.
        data=lambda job: [ancient(file) for file in study_files(job.study, RUN.studies[job.study])],
    output:
        # Without `update`, Snakemake would delete the earlier results before a fit that may fail.
        [update(STUDIES / "{study}" / file) for file in STUDY_FILES],
        record=GENERATED / "{study}/records/fit_study.json",
    log:
        LOGS / "{study}/fit_study.log",
    priority: 1
    resources:
        **resources("fit"),
    shell:
        # The data may be more files than a command line holds.
        python("fit_study.py", inputs="{input.recipe:q}")
