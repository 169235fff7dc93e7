description: The smallest search
lab:
  topology: {leaves: 1, spines: 0, hosts_per_leaf: 2}
  traffic: [{name: one, pattern: flow, from: h0, to: h1, size: 50KB}]
schemes: [roce]
seeds: 1
tune:
  trials: 2
  seeds: 1
  minimise: job_time_ns
  schemes: {roce: {nic.payload: [1024, 2048]}}
