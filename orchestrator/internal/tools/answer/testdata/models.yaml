lab: fabric.yaml
seeds: 1
tune: {from: tuning, searches: 1}
cases:
  whole: {traffic.job.size: 8MB}
