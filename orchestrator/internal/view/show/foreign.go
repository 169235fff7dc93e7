package show

import (
	"fmt"
	"io"

	"gselab/orchestrator/internal/live"
)

// writeForeign says what to give the far side of each host that is an interface or a tap.
func writeForeign(w io.Writer, r *live.Record) {
	gap := "\n"
	for _, node := range r.Nodes {
		if f := node.Foreign; f != nil {
			what := "interface " + f.Interface
			if f.Tap != "" {
				what = "tap " + f.Tap
			}
			fmt.Fprintf(w, "%s  %s is the %s: give its far side the address %s, MAC %s and MTU %d\n", gap, node.Name, what, f.Address, f.MAC, f.MTU)
			gap = ""
		}
	}
}

// foreignHosts returns the same by the host's name.
func foreignHosts(r *live.Record) map[string]*live.Foreign {
	hosts := map[string]*live.Foreign{}
	for _, node := range r.Nodes {
		if node.Foreign != nil {
			hosts[node.Name] = node.Foreign
		}
	}
	return hosts
}
