# Figures 3 and 8 of the DCQCN paper (Zhu et al., SIGCOMM 2015). PFC shares the
# receiver's link among the ports of t4, not among flows: h4 has a port to
# itself, while h1 to h3 share two. So h4 gets half of the link if ECMP puts all
# three on one port (one seed in four), and else a third. DCQCN evens them out.
# docs/reference/validation.md says what is inferred.
name: dcqcn-unfairness
description: "PFC favours the nearest of four senders, and DCQCN does not: the DCQCN paper's test"
topology:
  link: {rate: 40Gbps}
  links: [
    h0-t4, h1-t1, h2-t2, h3-t3, h4-t4,
    t1-l1, t1-l2, t2-l1, t2-l2, t3-l3, t3-l4, t4-l3, t4-l4,
    l1-s1, l1-s2, l2-s1, l2-s2, l3-s1, l3-s2, l4-s1, l4-s2]
switch: {buffer: 6.4MB}   # what the paper's 12 MB leave to share, and our headroom
pfc: {alpha: 1}
nic: {payload: 1436, ack_every: 16}
schemes: [roce-pfc, roce-dcqcn-paper]
traffic:
  - {name: far, pattern: incast, from: h1-h3, to: h0, size: 100MB}
  - {name: near, pattern: flow, from: h4, to: h0, size: 100MB}
expect:
  # A third of the link, where a quarter is fair, takes 0.75 of the time.
  - roce-pfc.near.fct_max_ns <= 0.77 * roce-pfc.far.fct_max_ns
  - roce-dcqcn-paper.near.fct_max_ns >= 0.85 * roce-dcqcn-paper.far.fct_max_ns
  - roce-dcqcn-paper.fabric_pause_frames == 0
  - roce-pfc.drops == 0
  - roce-dcqcn-paper.drops == 0
