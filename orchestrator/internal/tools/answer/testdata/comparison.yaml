lab: fabric.yaml
seeds: 3
tune: {from: tuning}
cases:
  healthy: {}
  slow link: {faults: [{at: 0us, kind: slow-link, link: leaf0-spine0, rate: 10%}]}
