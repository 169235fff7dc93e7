# Figures 4 and 9 of the DCQCN paper (Zhu et al., SIGCOMM 2015). Six hosts send
# to h0. Pauses spread back from t4 to the uplinks of t1, and hold up the flow
# from h5 to h6, which goes nowhere near h0. DCQCN keeps the pauses away.
# The size of the effect depends on how many of h1 to h4 ECMP puts on the
# victim's uplink, so the first expectation may fail with another seed.
# docs/reference/validation.md has the medians, and says what is inferred.
name: dcqcn-victim
description: "Pauses reach a flow that avoids the congested port: the DCQCN paper's test"
topology:
  link: {rate: 40Gbps}
  links: [
    h0-t4, h1-t1, h2-t1, h3-t1, h4-t1, h5-t1, h6-t2, h7-t3, h8-t3,
    t1-l1, t1-l2, t2-l1, t2-l2, t3-l3, t3-l4, t4-l3, t4-l4,
    l1-s1, l1-s2, l2-s1, l2-s2, l3-s1, l3-s2, l4-s1, l4-s2]
switch: {buffer: 6.4MB}   # what the paper's 12 MB leave to share, and our headroom
pfc: {alpha: 1}
nic: {payload: 1436, ack_every: 16}
schemes: [roce-pfc, roce-dcqcn-paper]
traffic:
  - {name: under-t1, pattern: incast, from: h1-h4, to: h0, size: 150MB}
  - {name: under-t3, pattern: incast, from: h7-h8, to: h0, size: 150MB}
  - {name: victim, pattern: flow, from: h5, to: h6, size: 40MB, at: 30ms}   # once the incast has settled
expect:
  - roce-pfc.victim.fct_max_ns >= 1.5 * roce-dcqcn-paper.victim.fct_max_ns
  - roce-pfc.fabric_pause_frames > 0
  - roce-dcqcn-paper.fabric_pause_frames == 0
  - roce-pfc.drops == 0
  - roce-dcqcn-paper.drops == 0
