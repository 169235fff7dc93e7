lab: fabric.yaml
seeds: 1
tune: {minimise: job_time_ns, shared: true, searches: 2, trials: 2, seeds: 1}
cases:
  slow link: {faults: [{at: 0us, kind: slow-link, link: leaf0-spine0, rate: 10%}]}
