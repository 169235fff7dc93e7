lab: fabric.yaml
seeds: 1
tune: {from: tuning, searches: 1}
cases:
  wider: {topology.leaves: 4}
