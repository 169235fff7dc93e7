lab: fabric.yaml
seeds: 1
tune: {from: sites-tuning}
sizing: {key: switch.buffer, values: [1MB, 8MB], seeds: 1}
cases:
  two sites: {topology.sites: 2}
