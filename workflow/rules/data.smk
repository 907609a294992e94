rule download_table:
    """Fetch a table of the configuration's `downloads`, or copy it, and check its hash."""
    output:
        GENERATED / "{sha256,[0-9a-f]+}/{table}.csv",
    log:
        LOGS / "downloads/{table}.{sha256}.log",
    localrule: True  # a cluster's nodes may have no network
    shell:
        upkeep("download_table.py", "{wildcards.table:q}")


rule draw_data:
    """List a batch's cases with their seeds, and draw their data if the figure stores them."""
    input:
        recipe=recipe("draw_data"),
        tables=lambda job: [ancient(RUN.downloaded(t)) for t in settings_of(job.figure).downloads],
    output:
        cases=GENERATED / "{figure}/batches/{batch}.cases.json",
        draws=GENERATED / "{figure}/batches/{batch}.draws.npz",
        record=GENERATED / "{figure}/records/draw_data.{batch}.json",
    log:
        LOGS / "{figure}/draw_data.{batch}.log",
    priority: 2  # the long chains start first, and the short jobs fill the cores at the end
    resources:
        **resources("data"),
    shell:
        python("draw_data.py", "--batch {wildcards.batch}", inputs="{input.recipe:q}")
