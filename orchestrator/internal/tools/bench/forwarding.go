package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

var (
	forwardingResult = regexp.MustCompile(`(?m)^BenchmarkForwarding/(\S+?)(?:-\d+)?\s+\d+\s+(\S+) bare-ns/packet\s+(\S+) switchd-ns/packet`)
	forwardingSkip   = regexp.MustCompile(`(?m)_test\.go:\d+: (.*)\n--- SKIP`)
)

func (b *bench) switchd() string { return filepath.Join(filepath.Dir(b.gselab), "switchd") }

// forwarding runs BenchmarkForwarding of package daemon, which needs that package's insides.
func (b *bench) forwarding(ctx context.Context, r row) error {
	fmt.Fprintf(b.progress, "%s: building and running\n", r.name)
	command := exec.CommandContext(ctx, "go", "test", "-v", "-run=^$", "-bench=^BenchmarkForwarding$",
		fmt.Sprintf("-benchtime=%dx", b.runs), "gselab/switchd/daemon", "-switchd="+b.switchd())
	printed, err := command.CombinedOutput()
	output := string(printed)
	if err != nil {
		return fmt.Errorf("%s, which needs Go and gselab's checkout: %w\n%s", command, err, lastLines(output))
	}
	if skip := forwardingSkip.FindStringSubmatch(output); skip != nil {
		fmt.Fprintf(b.out, "\n%s: not run, since it %s\n", r.name, skip[1])
		return nil
	}
	results := forwardingResult.FindAllStringSubmatch(output, -1)
	if len(results) == 0 {
		return fmt.Errorf("%s gave no result:\n%s", command, lastLines(output))
	}
	fmt.Fprintf(b.out, "\n%s: CPU per packet, switchd / a bare recvmmsg and sendmmsg forwarder, runs: %d\n", r.name, b.runs)
	for _, result := range results {
		var cpu [2]float64
		for i := range cpu {
			if cpu[i], err = strconv.ParseFloat(result[2+i], 64); err != nil {
				return fmt.Errorf("reading %q: %w", result[0], err)
			}
		}
		bare, switchd := cpu[0], cpu[1]
		b.printTarget(result[1], fmt.Sprintf("%.2f x (%.0f ns / %.0f ns)", switchd/bare, switchd, bare),
			fmt.Sprintf("at most %g x", r.ratio), switchd/bare <= r.ratio)
	}
	return nil
}
