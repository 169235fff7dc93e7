lab: fabric.yaml
seeds: 1
tune: {minimise: job_time_ns, searches: 2, trials: 2, seeds: 1}
