description: A pause storm under the watchdog, and a slow receiver
topology: {leaves: 2, spines: 1, hosts_per_leaf: 3}
switch: {buffer: 1MiB}
pfc: {watchdog: drop, detection_time: 40us, restoration_time: 30us, quanta: 8000}
traffic:
  - {name: stormed, pattern: incast, from: h3-h4, to: h0, size: 400KB}
  - {name: slowed, pattern: flow, from: h2, to: h5, size: 900KB}
  - {name: victim, pattern: flow, from: h5, to: h1, size: 300KB, at: 20us}
faults:
  - {at: 10us, kind: pause-storm, node: h0, for: 120us}
  - {at: 0us, kind: slow-receiver, node: h5, rate: 10Gbps, for: 150us}
stop: 20ms
audit: true
