sensitivity: {draws: 3}
sizing: {key: switch.buffer, values: [1MB, 8MB]}
sized: [healthy, two sites]
overall: {schemes: [gse], rival: roce}
exact: [gse]
questions:
  - {when: A link is slow, between: [gse, roce], cases: [slow link], ablation: {faults: []}, with: no fault, headline: true}
