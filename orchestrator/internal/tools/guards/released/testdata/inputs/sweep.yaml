description: Two points, two schemes and two seeds
lab:
  topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}
  traffic: [{name: mix, pattern: permutation, size: 50KB}]
schemes: [gse, roce]
seeds: 2
sweep:
  faults:
    none: []
    lossy: [{at: 0us, kind: loss, link: leaf0-spine0, rate: 5%}]
measures: [job_time_ns, counters.gse.grants]
expect: [gse.flows_failed == 0]
