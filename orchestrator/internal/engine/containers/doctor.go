//go:build linux

package containers

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/doctor"
	"gselab/switchd/daemon"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Examine makes the checks that a container lab would, and changes nothing.
func Examine(ctx context.Context) []doctor.Finding {
	docker, noDocker := dialDocker(ctx)
	host := ""
	if noDocker == nil {
		defer docker.Close()
		host = fmt.Sprintf("%s, API %s", docker.DaemonHost(), docker.ClientVersion())
	}
	image := func(subject, name string) doctor.Finding {
		if noDocker == nil {
			if _, err := docker.ImageInspect(ctx, name); err == nil {
				return doctor.Finding{Subject: subject, Detail: "the image " + name}
			}
		}
		return doctor.Finding{Subject: subject, Detail: "no image " + name + ": `gselab deploy --pull` gets it", Lacking: true}
	}
	prometheus := image("Prometheus", dashboards.PrometheusImage)
	if program := doctor.Programs("Prometheus", "", "prometheus"); prometheus.Lacking && program.Lacking {
		prometheus.Detail += ", or install the program prometheus"
	} else if prometheus.Lacking {
		prometheus = program
	}
	self, noPrograms := os.Executable()
	if noPrograms == nil {
		_, noPrograms = readPrograms(filepath.Dir(self))
	}
	return []doctor.Finding{
		vital("Docker", host, noDocker),
		vital("root", "user 0", checkRoot()),
		vital("node programs", "switchd and trafficd in "+filepath.Dir(self), noPrograms),
		examineMemory(availableMemory()),
		prometheus,
		image("Grafana", dashboards.GrafanaImage),
	}
}

func vital(subject, detail string, lack error) doctor.Finding {
	if lack != nil {
		detail = lack.Error()
	}
	return doctor.Finding{Subject: subject, Detail: detail, Lacking: lack != nil, Vital: true}
}

func examineMemory(available units.Bytes) doctor.Finding {
	const smallestLab = 3
	if available == 0 {
		return doctor.Finding{Subject: "memory", Detail: "not known, so labs are not checked against it: mount /proc", Lacking: true}
	}
	port := device.Port{Rate: 100 * units.Gbps, Delay: units.Microsecond}
	nodes := min(engine.MaxContainers, int(available/daemon.Memory([]device.Port{port, port, port, port})))
	if nodes < smallestLab {
		return vital("memory", "", engine.Missingf(
			"%d MiB is available, too little for %d nodes: end other programs or labs", available/units.MiB, smallestLab))
	}
	return vital("memory", fmt.Sprintf("%d MiB available; a lab may have %d nodes of four 100 Gb/s ports", available/units.MiB, nodes), nil)
}
