# Five hosts send to h0 at once. The victim flow goes to h0's neighbour and has
# no part in that, but PFC pauses the links that it shares with the incast.
# Meanwhile other traffic crosses the fabric, and an uplink fails and comes back.
#
#        spine0      spine1
#   leaf0   leaf1   leaf2   leaf3
#   h0 h1   h2 h3   h4 h5   h6 h7
name: demo
description: An incast, a victim flow, cross-leaf traffic and a link failure on 8 hosts
topology:
  leaves: 4
  spines: 2
  hosts_per_leaf: 2
  link: {rate: 100Gbps, delay: 1us}
# Sized for a few milliseconds of lab time; the defaults are 32MiB and an automatic timeout.
switch: {buffer: 3MiB}
nic: {ack_timeout: 1ms}
schemes: [gse, roce]
traffic:
  - {name: burst, pattern: incast, from: h2-h6, to: h0, size: 4MB}
  - {name: victim, pattern: flow, from: h7, to: h1, size: 1MB, at: 50us}
  - {name: cross, pattern: incast, from: "h0,h1", to: h3, size: 4MB}
faults:
  - {at: 200us, kind: link-down, link: leaf1-spine1, for: 300us}
expect:
  - gse.flows_completed == 8
  - roce.flows_completed == 8
  - gse.fabric_pause_frames == 0
