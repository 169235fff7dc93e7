# Failures are where a search is most at the mercy of its seeds. Five searches show whether that matters.
# A silent link makes a few runs three times as long as the rest, so it takes many seeds to tell two settings apart.
description: Five independent searches for one setting that suits four failures, on 32 GPUs
lab: fabric.yaml
set: {topology.leaves: 4, topology.spines: 8, topology.hosts_per_leaf: 8, topology.servers.hosts: 4, traffic.job.size: 4MB}
seeds: 40
tune: {minimise: job_time_ns, shared: true, searches: 5, trials: 48, seeds: 2}
cases:
  link down: {faults: [{at: 20us-60us, kind: link-down, link: leaf0-spine0}]}
  silent link: {faults: [{at: 20us-60us, kind: black-hole, link: leaf0-spine0}]}
  lossy link: {faults: [{at: 0us, kind: loss, link: leaf0-spine0, rate: 1%}]}
  slow link: {faults: [{at: 0us, kind: slow-link, link: leaf0-spine0, rate: 25%}]}
