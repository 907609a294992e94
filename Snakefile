"""Both papers, end to end. docs/workflow.md is the manual.

    snakemake --cores all            the figures, the claims table and figures/index.html
    snakemake NAME --cores all       one figure, or one study of the configuration
    snakemake rescans --cores all    the one figure outside the default run (needs a network)
    snakemake claims --cores all     the verdict on each claim of the papers
    snakemake seeds --cores all      those verdicts over five seeds, in figures/seeds/
    snakemake verify --cores all     compare the run with the committed reference numbers
    snakemake refresh --cores all    make the run the reference
    snakemake gallery --cores all    publish every figure, and five seeds' verdicts, in docs/gallery/
    snakemake tractometry_table -c1  rebuild data/tractometry.csv from its source (needs a network)

    draw_data → run_estimators → summarise_batches → evaluate_bounds → NAME, claims → index
    draw_data → fit_own → summarise_own → NAME                fit_study → NAME → index
"""


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/estimate.smk"
include: "workflow/rules/own.smk"
include: "workflow/rules/bounds.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/pages.smk"
include: "workflow/rules/upkeep.smk"


rule all:
    default_target: True
    input:
        [getattr(rules, name).output for name in [*RUN.offline, *RUN.studies, "claims", "index"]],
        [results(study) for study in RUN.studies],


report: "workflow/report/workflow.rst"


onstart:
    lock(RUN.folder / "logs/lock")
