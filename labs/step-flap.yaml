# The step of the lab dense-model, while an uplink goes down and up again twenty
# times. Meanwhile the first stage ends its backward pass and reduces its last
# gradients, which no compute hides. Compare what it costs each scheme's step.
name: step-flap
description: An uplink flaps in the middle of a training step on 32 GPUs
topology:
  leaves: 16
  spines: 2
  hosts_per_leaf: 2
  rails: 4
  link: {rate: 400Gbps, delay: 500ns}
  servers: {hosts: 4, rate: 3600Gbps, delay: 500ns}
schemes: [gse, roce, uet]
traffic:
  - name: llm
    pattern: training
    model: {layers: 8, hidden: 1024, ffn: 4096, heads: 8, kv_heads: 8, vocabulary: 32000}
    tp: 4
    pp: 2
    dp: 4
    microbatches: 4
faults:
  - {at: 10ms, for: 2ms, kind: flap, link: leaf0-spine0, period: 100us, down: 50us}
expect:
  - gse.llm.steps_completed == 1
  - roce.llm.steps_completed == 1
  - uet.llm.steps_completed == 1
  - gse.frames_lost_to_faults > 0
  - gse.llm.fault_cost_ns > 0
  - uet.llm.fault_cost_ns < gse.llm.fault_cost_ns
