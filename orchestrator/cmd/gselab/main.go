// Gselab compares Global Scheduling Ethernet with ECMP, PFC and ECN, on a
// fabric of containers or in virtual time. For containers it hands over to
// gselab-containers.
package main

import "gselab/orchestrator/command"

func main() { command.Main() }
