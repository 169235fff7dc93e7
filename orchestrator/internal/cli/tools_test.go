package cli

import (
	"context"
	"os"
	"regexp"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine/doctor"
)

func TestTheStarterLabRunsAndOverwritesNothing(t *testing.T) {
	u := newUser(t)
	u.types("init", statusDone)
	u.types("run lab.yaml -o out", statusDone)

	u.saves("all.yaml", regexp.MustCompile(`(?m)^( *)# ( *- \{|\w+:( \{|$))`).ReplaceAllString(read(t, "lab.yaml"), "$1$2"))
	u.types("validate all.yaml", statusDone)
	u.sees(&u.stdout, "roce-eager", "link-down", "allreduce", "400Gbps", "16MiB")

	u.saves("mine.yaml", "mine")
	u.types("init mine.yaml", statusBadInput)
	if read(t, "mine.yaml") != "mine" {
		t.Error("the file was overwritten")
	}
	u.types("init out", statusBadInput)
	u.types("init nowhere/lab.yaml", statusBadInput)
}

func TestDoctorFailsOnlyForWhatContainersNeed(t *testing.T) {
	u := newUser(t)
	t.Setenv("PATH", t.TempDir())
	findings := []doctor.Finding{{Subject: "root", Vital: true}}
	u.app.Containers.Examine = func(context.Context) []doctor.Finding { return findings }
	u.types("doctor", statusDone)
	u.sees(&u.stdout, "ok        root", "optional  Slurm", "install slurm-client", "install tshark")

	findings = append(findings, doctor.Finding{Subject: "Docker", Detail: "start it", Vital: true, Lacking: true})
	u.types("doctor", statusMissing)
	u.sees(&u.stdout, "missing   Docker  start it")
	u.sees(&u.stderr, "for want of Docker;")
}

func TestAContainerlabExportHasEachNodesConfiguration(t *testing.T) {
	u := newUser(t)
	u.types("export clab demo", statusBadInput)
	u.types("export clab nothing -o out", statusBadInput)
	u.hasOnly("")
	u.types("export clab demo -o out --scheme roce", statusDone)
	for _, said := range []string{"the faults are left out", "sudo containerlab deploy", "shows function only", "links run at 250Mbps"} {
		u.sees(&u.stderr, said)
	}
	u.types("validate out/lab.yaml", statusDone)
	leaf := strings.Join(strings.Fields(read(t, "out/nodes/leaf0/node.json")), "")
	for _, want := range []string{`"scheme":"roce"`, `"interface":"eth3","peer":"spine0","peer_interface":"eth1"`, `"leaf3":["eth3","eth4"]`} {
		if !strings.Contains(leaf, want) {
			t.Errorf("no %s in %s", want, leaf)
		}
	}
	u.types("export clab demo -o out", statusBadInput)
	u.saves("out/notes", "mine")
	u.types("export clab demo -o out --force", statusDone)
	_, err := os.Stat("out/notes")
	must(t, err)
}
