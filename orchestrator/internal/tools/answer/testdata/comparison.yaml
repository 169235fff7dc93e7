lab: fabric.yaml
seeds: 3
tune: {from: tuning}
sizing: {key: switch.buffer, values: [1MB, 8MB], seeds: 1}
cases:
  healthy: {}
  slow link: {faults: [{at: 0us, kind: slow-link, link: leaf0-spine0, rate: 10%}]}
