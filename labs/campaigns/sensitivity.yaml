# Do the verdicts hang on values that gselab only assumes? Each draw gives all
# of them other plausible values at once. A verdict that does not always hold is
# then run with one value changed at a time, to find the one that turns it.
description: Which verdicts outlast the assumed values, on a healthy fabric and with a silent link
lab:
  topology: {leaves: 2, spines: 2, hosts_per_leaf: 4, link: {rate: 400Gbps}}
  traffic:
    - {name: permutation, pattern: permutation, size: 1MB}
schemes: [gse, roce-weighted, uet]
baseline: roce-weighted
seeds: 5
cases:
  healthy: {}
  silent: {faults: [{at: 10us, kind: black-hole, link: leaf0-spine0}]}
sensitivity:
  draws: 20
