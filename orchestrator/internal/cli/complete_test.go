package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// pressesTab checks the words that are offered at the end of line. A final _ says that no space would follow.
func (u *user) pressesTab(line, want string) {
	u.Helper()
	u.stdout.Reset()
	if status := u.app.Execute(u.ctx, strings.Split("__completeNoDesc "+line, " ")); status != statusDone {
		u.Fatalf("%q: exit status %d\n%s", line, status, &u.stderr)
	}
	got := strings.NewReplacer(
		fmt.Sprintf(":%d\n", cobra.ShellCompDirectiveNoFileComp), "",
		fmt.Sprintf(":%d\n", cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace), "_",
		fmt.Sprintf(":%d\n", cobra.ShellCompDirectiveFilterDirs), "(folders)",
		fmt.Sprintf(":%d\n", cobra.ShellCompDirectiveDefault), "(files)",
	).Replace(u.stdout.String())
	if got = strings.Join(strings.Fields(got), " "); got != want {
		u.Errorf("%q offers %q, want %q", line, got, want)
	}
}

func TestCompletesLabsAndTheirKeys(t *testing.T) {
	u := newUser(t)
	u.saves("demand.yaml", "schemes: [{name: rocky, base: roce}]\ntraffic: [{name: lone}, {}]\nfaults: [{}]")
	u.saves("demand.txt", "")
	u.saves("broken.yaml", "{{")
	must(t, os.Mkdir("work", 0o777))
	u.saves("work/lab.yaml", tinyLab)
	for line, want := range map[string]string{
		"run dem":                              "demo demand.yaml",
		"validate wor":                         "work/ _",
		"export clab work/":                    "work/lab.yaml",
		"deploy ~/":                            "(files)",
		"run demo ":                            "",
		"campaign pause":                       "pause-storm",
		"campaign x --engine ":                 "virtual containers",
		"run demo --engine ":                   "virtual containers auto",
		"run demo -o ":                         "(folders)",
		"run demo --capture leaf0-s":           "leaf0-spine0 leaf0-spine1",
		"run demo --scheme gse,gse":            "gse,gse-sr gse,gse-feedback gse,gse-e2e",
		"run --scheme=inf":                     "infiniband",
		"run demand.yaml --scheme gse,rock":    "gse,rocky",
		"run broken.yaml --scheme ecm":         "ecmp",
		"run demo --set top":                   "topology. _",
		"run demo --set topology.link.r":       "topology.link.rate= _",
		"run demo --set nic.classify=":         "nic.classify=dscp nic.classify=pcp",
		"run demo --set audit=t":               "audit=true",
		"run demo --set nothing.":              "",
		"run demo --set =":                     "",
		"run demand.yaml --set traffic.":       "traffic.lone. traffic.1. traffic.2. _",
		"run demand.yaml --set traffic.1.siz":  "traffic.1.size= traffic.1.sizes= traffic.1.size_unit= _",
		"run demo --set faults.0.kind=link":    "faults.0.kind=link-down",
		"run demo --set schemes.roce.dcqcn.cn": "schemes.roce.dcqcn.cnp_gap= _",
		"collective all":                       "allreduce allgather alltoall",
		"benchmark demo --test 5.1,7.":         "5.1,7.1 5.1,7.2 5.1,7.3 5.1,7.4",
		"collective moe rai":                   "rails",
		"collective moe --algorithm ":          "ring tree",
		"export schema ":                       "lab campaign",
		"export ns3 work --scheme ":            "roce",
		"init --source ":                       "(folders)",
		"init --mechanism ":                    "",
		"report ":                              "(folders)",
	} {
		u.pressesTab(line, want)
	}
}

func TestCompletesDeployedLabs(t *testing.T) {
	u := newUser(t)
	u.app.LabsDir = t.TempDir()
	u.pressesTab("exec ", "")
	u.app.LabsDir = ""
	u.hasVirtualLab("quiet")
	for line, want := range map[string]string{
		"destroy ":                  "quiet",
		"inspect --format j":        "json",
		"show qu":                   "quiet queues",
		"show quiet queues l":       "leaf0 leaf1",
		"show queues --scheme ":     "gse roce",
		"capture leaf1":             "leaf1-spine0 leaf1-spine1",
		"exec quiet sp":             "spine0 spine1",
		"fault k":                   "kind= _",
		"fault quiet kind=node":     "kind=node-down kind=node-freeze",
		"fault --kind fl":           "flap",
		"fault kind=loss link=h0":   "link=h0-leaf0",
		"traffic --pattern inc":     "incast",
		"traffic pattern=flow to=h": "to=h0 to=h1",
	} {
		u.pressesTab(line, want)
	}
}
