description: The watchdog's other actions and the rarer settings, under a storm, lost pauses and a link that fails while it is held
topology: {leaves: 2, spines: 2, hosts_per_leaf: 3}
switch: {buffer: 1MiB, detection_delay: 2us}
pfc: {detection_time: 30us, restoration_time: 30us, quanta: 8000}
schemes:
  - {name: forward, base: roce-pfc, pfc: {watchdog: forward}}
  - {name: alert, base: roce, pfc: {watchdog: alert}}
  - {name: threshold, base: gse, pfc: {threshold: 40KB}}
  - {name: status, base: asi, status: {threshold: 12KB}}
  - {name: unmarked, base: infiniband, fecn: {threshold: 0}, arbitration: {high_limit: 255}}
  - {name: interleaved, base: gsn-st, link_recovery: none, congestion_control: none, micropackets: {size: 256}}
  - {name: mixed, base: gse-sr, flow_control: credits, link_recovery: retry}
traffic:
  - {name: stormed, pattern: incast, from: h1-h5, to: h0, size: 400KB}
  - {name: victim, pattern: flow, from: h5, to: h1, size: 300KB, at: 20us}
  - {name: short, pattern: incast, from: h3, to: h0, size: 1KB, repeat: 10, every: 10us}
faults:
  - {at: 10us, kind: pause-storm, node: h0, priorities: [3], for: 100us}
  - {at: 0us, kind: drop-nth, link: h2-leaf0, frame: pause}
  - {at: 0us, kind: drop-nth, link: h1-leaf0, frame: xon}
  - {at: 0us, kind: drop-nth, link: leaf0-spine1, frame: port-status}
  - {at: 50us, kind: link-down, link: leaf0-spine0, for: 20us}
stop: 20ms
audit: true
