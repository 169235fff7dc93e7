package cli

import (
	"strings"
	"testing"
)

func TestNamesKeepTheirLetterCase(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", `topology: {links: [H0-EdgeX, edgex-MidY, MIDY-EdgeZ, h1-EdgeZ, MidY-SpareW]}
schemes: [roce]
traffic: [{name: Lone, pattern: flow, from: h0, to: H1, size: 10KB}]
faults: [{kind: delay, link: midy-EDGEX, from: midY, delay: 1us}]`)
	u.types("run lab.yaml -o out", statusDone)
	u.sees(&u.stderr, "the switch SpareW has one neighbour")
	if folder := u.opens("out"); folder.Run.Faults[0].Target != "EdgeX-MidY from MidY" || folder.Fabric.Links[0].Name != "h0-EdgeX" {
		t.Errorf("the faults are %v, and the links %v", folder.Run.Faults, folder.Fabric.Links)
	}
	for assignment, want := range map[string]string{
		"faults.0.link=EdgeX-EdgeZ":      "EdgeX has links only to h0, MidY",
		"faults.0.link=EdgeX-FarQ":       `no node "FarQ"; the nodes are h0 to h1, EdgeX, MidY, EdgeZ, SpareW`,
		"faults.0.from=EdgeZ":            "give EdgeX or MidY",
		"topology.links.5=midy-EdgeX":    "an earlier entry links MidY and EdgeX",
		"topology.links.5=SpareW-sPAREw": "links SpareW to itself",
		"topology.links.5=MidY-GSOS":     "GSOS is the controller's name",
		"traffic.lone.to=EdgeZ":          `"EdgeZ" is not a host`,
	} {
		u.types("validate lab.yaml --set "+assignment, statusBadInput)
		if u.sees(&u.stderr, want); strings.Contains(u.stderr.String(), "edge") {
			t.Errorf("%s: %s", assignment, &u.stderr)
		}
	}
}
