def evaluate(experiment, estimates):
    return estimates.assign(bound=experiment.scale**2 / estimates["n"])
