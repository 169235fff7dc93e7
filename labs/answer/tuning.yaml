# Nine cases like those of comparison.yaml, on an eighth of the GPUs, with two servers to a leaf as there.
# Each scheme gets one setting for all nine, three times over.
description: One setting for each scheme, found on 32 GPUs
lab: fabric.yaml
set: {topology.leaves: 4, topology.spines: 8, topology.hosts_per_leaf: 8, topology.servers.hosts: 4}
seeds: 2
tune: {minimise: job_time_ns, shared: true, searches: 3, trials: 24, seeds: 1}
cases:
  all-reduce:
    traffic: [{name: job, pattern: allreduce, ranks: 4, jobs: 8, placement: rail, size: 4MiB, library: nccl}]
  small all-to-all:
    traffic: [{name: job, pattern: alltoall, ranks: 32, size: 256KiB}]
  expert step:
    traffic:
      - name: job
        pattern: training
        model: {layers: 1, hidden: 512, ffn: 2048, heads: 8, vocabulary: 1000, experts: 8, top_k: 2}
        tp: 4
        dp: 8
        ep: 8
        sequence: 2048
        skew: 0.5
        nccl: {channels: 2}
  checkpoint:
    topology.leaves: 5
    traffic:
      - name: job
        pattern: training
        model: {layers: 2, hidden: 512, ffn: 2048, heads: 8, vocabulary: 4000}
        tp: 4
        pp: 2
        dp: 4
        microbatches: 2
        hosts: h0-h31
      - {name: save, pattern: incast, from: h0-h31/4, to: h32, size: 3MB, at: 260us}
  all-to-all at 2:1:
    topology.spines: 4
    traffic: [{name: job, pattern: alltoall, ranks: 32, size: 4MiB}]
  tenants at 2:1:
    topology.spines: 4
    traffic:
      - {name: job, pattern: allreduce, ranks: 8, jobs: 2, hosts: h0-h31/2, placement: random, size: 4MiB, library: nccl}
      - {name: experts, pattern: moe, ranks: 16, hosts: h1-h31/2, placement: random, size: 1MiB}
      - {name: storage, pattern: poisson, sizes: alistorage, load: 10%, for: 100us}
  silent link:
    faults: [{at: 20us-60us, kind: black-hole, link: leaf0-spine0}]
  lossy link:
    faults: [{at: 0us, kind: loss, link: leaf0-spine0, rate: 1%}]
  slow link:
    faults: [{at: 0us, kind: slow-link, link: leaf0-spine0, rate: 25%}]
