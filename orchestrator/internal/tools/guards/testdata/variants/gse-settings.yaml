description: GSE's settings, under an incast with a slow and a lossy link
topology:
  leaves: 3
  spines: 2
  hosts_per_leaf: 2
  overrides: [{link: leaf0-spine1, rate: 25Gbps}]
switch: {buffer: 2MiB}
schemes:
  - {name: after-ip, base: gse, gse: {header: after-ip, parse_delay: 50ns}}
  - {name: outer, base: gse, gse: {header: outer}}
  - {name: in-mac, base: gse, gse: {header: in-mac}}
  - {name: on-congestion, base: gse, gse: {dgsqs: on-congestion}}
  - {name: few-dgsqs, base: gse, gse: {max_dgsqs: 1}}
  - {name: merged, base: gse, gse: {priorities: 2}}
  - {name: pull-only, base: gse, gse: {push: 0}}
  - {name: by-port, base: gse, gse: {meter_grants: false, backpressure_threshold: 16KB}}
  - {name: by-gsp, base: by-port, gse: {backpressure: gsp}}
  - {name: unchecked, base: by-port, gse: {backpressure: "off"}}
  - {name: set-timers, base: gse, gse: {reorder_wait: 5us, grant_timeout: 20us, ingress_limit: 100KB, pktc_size: 20KB}}
  - {name: waterline, base: gse-feedback, gse: {waterline: 20KB}}
  - {name: spraying-only, base: gse, fabric_scheduling: none, marking: ecn}
  - {name: grants-only, base: gse, load_balancing: ecmp}
  - {name: e2e-ecmp, base: gse-e2e, load_balancing: ecmp}
  - {name: lossy, base: gse, flow_control: none}
  - {name: marked, base: gse, marking: ecn, ecn: {kmin: 10KB, kmax: 50KB}}
traffic:
  - {name: burst, pattern: incast, from: h1-h5, to: h0, size: 250KB}
  - {name: mix, pattern: permutation, size: 150KB, priority: 2, at: 10us}
faults:
  - {at: 0us, kind: loss, link: leaf1-spine0, rate: 1%}
stop: 20ms
audit: true
