// Gselab-containers is gselab with containerlab and the clients of Docker,
// Grafana and gNMI linked in. Gselab runs it for the commands that need them.
package main

import "gselab/orchestrator/command/containers"

func main() { containers.Main() }
