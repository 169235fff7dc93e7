// Package doctor says what a machine has and lacks for gselab.
package doctor

import (
	"fmt"
	"io"
	"os/exec"
	"text/tabwriter"
)

// Finding is the state of one thing that gselab can use.
type Finding struct {
	Subject string
	// Detail is what was found or, if it is lacking, the remedy.
	Detail  string
	Lacking bool
	// Vital says that no container lab runs without it.
	Vital bool
}

// Programs finds whether all these programs are on the PATH.
func Programs(subject, remedy string, names ...string) Finding {
	found := Finding{Subject: subject}
	for _, name := range names {
		path, err := exec.LookPath(name)
		if err != nil {
			return Finding{Subject: subject, Detail: "no " + name + " on the PATH: " + remedy, Lacking: true}
		}
		if found.Detail == "" {
			found.Detail = path
		}
	}
	return found
}

// Tools examines what has nothing to do with containers.
func Tools() []Finding {
	return []Finding{
		Programs("Slurm", "for `campaign --slurm`, work on a cluster's login node, or install slurm-client", "sbatch", "squeue", "scancel", "scontrol"),
		Programs("tshark", "to read captures, install tshark or Wireshark", "tshark"),
	}
}

// Print writes a line for each finding, and returns the vital subjects that are lacking.
func Print(w io.Writer, findings []Finding) (lacking []string, err error) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, f := range findings {
		verdict := "ok"
		if f.Lacking && f.Vital {
			verdict, lacking = "missing", append(lacking, f.Subject)
		} else if f.Lacking {
			verdict = "optional"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", verdict, f.Subject, f.Detail)
	}
	return lacking, table.Flush()
}
