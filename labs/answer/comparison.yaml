# Run tuning.yaml first, with -o tuning. The models are cut down so that a GPU sends 6 to 15 MB
# over the fabric. The checkpoint goes to a leaf of its own, and at line rate ends with the step.
description: Every scheme with its one setting on 256 GPUs
lab: fabric.yaml
seeds: 3
tune: {from: tuning}
measures: [job_time_ns, fault_cost_ns, peak_buffer_bytes]
cases:
  all-reduce:
    traffic: &allreduce
      - {name: job, pattern: allreduce, ranks: 16, jobs: 16, placement: rail, size: 8MiB, library: nccl}
  all-to-all:
    traffic: &alltoall
      - {name: job, pattern: alltoall, ranks: 64, jobs: 4, size: 6MiB}
  small all-to-all:
    traffic:
      - {name: job, pattern: alltoall, ranks: 64, jobs: 4, size: 512KiB}
  dense step:
    traffic: &dense
      - &step
        name: job
        pattern: training
        model: {layers: 2, hidden: 768, ffn: 3072, heads: 8, vocabulary: 4000}
        tp: 8
        pp: 2
        dp: 16
        microbatches: 2
        hosts: h0-h255
  expert step:
    traffic: &experts
      - name: job
        pattern: training
        model: {layers: 1, hidden: 512, ffn: 2048, heads: 8, vocabulary: 1000, experts: 32, top_k: 2}
        tp: 8
        dp: 32
        ep: 32
        sequence: 8192
        skew: 0.5
        nccl: {channels: 2}
  checkpoint:
    topology.leaves: 17
    traffic:
      - *step
      - {name: save0, pattern: incast, from: h0-h255/32, to: h256, size: 3MB, at: 400us}
      - {name: save1, pattern: incast, from: h8-h255/32, to: h257, size: 3MB, at: 400us}
      - {name: save2, pattern: incast, from: h16-h255/32, to: h258, size: 3MB, at: 400us}
      - {name: save3, pattern: incast, from: h24-h255/32, to: h259, size: 3MB, at: 400us}
  tenants:
    traffic: &tenants
      - {name: job, pattern: allreduce, ranks: 8, jobs: 16, hosts: h0-h255/2, placement: random, size: 4MiB, library: nccl}
      - {name: experts, pattern: moe, ranks: 16, jobs: 8, hosts: h1-h255/2, placement: random, size: 1MiB}
      - {name: storage, pattern: poisson, sizes: alistorage, load: 10%, for: 100us}
  all-reduce at 2:1: {topology.spines: 8, traffic: *allreduce}
  all-to-all at 2:1: {topology.spines: 8, traffic: *alltoall}
  dense step at 2:1: {topology.spines: 8, traffic: *dense}
  expert step at 2:1: {topology.spines: 8, traffic: *experts}
  tenants at 2:1: {topology.spines: 8, traffic: *tenants}
  # These four have the permutation of fabric.yaml.
  link down:
    faults: [{at: 20us-60us, kind: link-down, link: leaf0-spine0}]
  silent link:
    faults: [{at: 20us-60us, kind: black-hole, link: leaf0-spine0}]
  lossy link:
    faults: [{at: 0us, kind: loss, link: leaf0-spine0, rate: 1%}]
  slow link:
    faults: [{at: 0us, kind: slow-link, link: leaf0-spine0, rate: 25%}]
