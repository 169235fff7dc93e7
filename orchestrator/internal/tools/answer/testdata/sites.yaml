lab: fabric.yaml
seeds: 1
tune: {from: sites-tuning}
cases:
  two sites: {topology.sites: 2}
