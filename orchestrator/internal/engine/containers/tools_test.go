//go:build linux

package containers

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	clablog "github.com/charmbracelet/log"
	clab "github.com/srl-labs/containerlab/core"
	clabexec "github.com/srl-labs/containerlab/exec"
	clabruntime "github.com/srl-labs/containerlab/runtime"

	"gselab/orchestrator/internal/engine/clabfile"
	"gselab/switchd/units"
)

func saveLab(t *testing.T, text string) string {
	file := filepath.Join(t.TempDir(), "lab.yaml")
	must(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

func TestContainerlabLoadsAnExport(t *testing.T) {
	needContainers(t)
	dir := filepath.Join(t.TempDir(), "export")
	launch(t, "export", "clab", saveLab(t, `name: '{{.x}} $HOME "7"'
topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
traffic: [{name: one, pattern: flow, from: h0, to: h1, size: 1MB}]
linux: [{hosts: h1, image: "debian:12", command: [sh, "{{.x}} $HOME ${PATH} 'a' \"b\" \\ # é\n__clabDir__", ""]}]
`), "-o", dir).wantExit(0)

	clablog.SetOutput(io.Discard)
	lab, err := clab.NewContainerLab(clab.WithRuntime("docker", &clabruntime.RuntimeConfig{Timeout: dockerTimeout}),
		clab.WithTopoPath(filepath.Join(dir, clabfile.Topology), nil))
	must(t, err)
	must(t, lab.ResolveLinks())
	var links []string
	for _, link := range lab.Links {
		ends := link.GetEndpoints()
		links = append(links, fmt.Sprint(ends[0], " ", ends[1]))
	}
	slices.Sort(links)
	want := []string{"h0:eth1 leaf0:eth1", "h1:eth1 leaf1:eth1", "leaf0:eth2 spine0:eth1", "leaf1:eth2 spine0:eth2"}
	if !slices.Equal(links, want) || len(lab.Nodes) != 7 || lab.Config.Name != "x-home-7" {
		t.Errorf("%s has %d nodes and the links %q", lab.Config.Name, len(lab.Nodes), links)
	}
	if h0 := lab.Nodes["h0"].Config(); h0.Image != "gselab/trafficd:export" || !slices.Contains(h0.Binds, dir+"/nodes/h0:/lab:ro") {
		t.Errorf("h0 has the image %s and the binds %q", h0.Image, h0.Binds)
	}
	// containerlab splits a node's command as it does this.
	command, err := clabexec.NewExecCmdFromString(lab.Nodes["h1"].Config().Cmd)
	must(t, err)
	if want := []string{"sh", "{{.x}} $HOME ${PATH} 'a' \"b\" \\ # é\n__clabDir__", ""}; !slices.Equal(command.GetCmd(), want) {
		t.Errorf("h1 has the command %q", command.GetCmd())
	}
	ports := lab.Nodes["grafana"].Config().PortBindings["3000/tcp"]
	if len(ports) != 1 || ports[0].HostIP+":"+ports[0].HostPort != "127.0.0.1:3000" {
		t.Errorf("Grafana is published at %v", ports)
	}
}

func TestANodeThatIsNotRootMayWriteToItsFolderAndNobodyElseReachesIt(t *testing.T) {
	needContainers(t)
	d := &deployment{id: newID("remap"), wiring: wiring{names: []string{"h0"}}}
	must(t, d.makeFolder())
	defer func() { must(t, os.RemoveAll(d.dir())) }()
	for dir, want := range map[string]os.FileMode{d.dir(): 0o700, d.nodeDir(0): 0o777} {
		info, err := os.Stat(dir)
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has the mode %v", dir, info.Mode())
		}
	}
}

func TestDoctorNamesWhatIsLackingAndItsRemedy(t *testing.T) {
	needContainers(t)
	launch(t, "doctor").wantExit(0)
	t.Setenv("DOCKER_HOST", "unix://"+t.TempDir()+"/none")
	p := launch(t, "doctor")
	p.wantExit(3)
	for _, want := range []string{"install and start it", "--pull", "for want of Docker;"} {
		if !strings.Contains(p.output(), want) {
			t.Errorf("no %q", want)
		}
	}
	if found := examineMemory(50 * units.MiB); !found.Lacking || !found.Vital {
		t.Errorf("%+v", found)
	}
}

func TestALabTooLargeIsRefusedBeforeAnyWork(t *testing.T) {
	docker := needContainers(t)
	file := saveLab(t, `name: too-large
topology: {leaves: 1, spines: 0, hosts_per_leaf: 4000}
switch: {buffer: 1GiB}
traffic: [{name: one, pattern: flow, from: h0, to: h1, size: 1MB}]
`)
	for _, args := range [][]string{{"run", file, "--engine", "containers"}, {"deploy", file}} {
		p := launch(t, args...)
		p.wantExit(3)
		if said := p.output(); !strings.Contains(said, "at most 500") || idInLog.MatchString(said) {
			t.Errorf("%s does not name the limit first", args[0])
		}
		labs, err := deployments(t.Context(), docker)
		must(t, err)
		left, _ := filepath.Glob(p.results)
		for id, name := range labs {
			if name == "too-large" {
				left = append(left, id)
			}
		}
		if len(left) > 0 {
			t.Errorf("%s left %q", args[0], left)
		}
	}
}

func TestExecRunsTheMachinesToolsInANodesNetwork(t *testing.T) {
	t.Parallel()
	needContainers(t)
	name := "exec-" + rand.Text()
	t.Cleanup(func() {
		_, err := Destroy(context.Background(), name)
		must(t, err)
	})
	launch(t, "deploy", saveLab(t, `topology: {leaves: 1, spines: 0, hosts_per_leaf: 2}
schemes: [roce]
traffic: [{name: one, pattern: flow, from: h0, to: h1, size: 100KB}]
`), "--name", name).wantExit(0)

	for node, want := range map[string]string{"h0": "eth1", "leaf0": "eth1 eth2"} {
		p := launch(t, "exec", name, node, "--", "sh", "-c", "echo $(grep -o 'eth[0-9]*' /proc/net/dev | sort); exit 42")
		if p.wantExit(42); p.output() != want+"\n" {
			t.Errorf("%s has not just %s", node, want)
		}
	}
	launch(t, "exec", name, "h0", "--", "sh", "-c", "kill -PIPE $$").wantExit(128 + 13)
	launch(t, "exec", name, "h0", "--", "no-such-program").wantExit(3)
	launch(t, "exec", name, "h2", "--", "true").wantExit(2)
}

func TestSwitchesOnLibpcapMatchVirtualTime(t *testing.T) {
	needContainers(t)
	_, err := os.Stat("/usr/include/pcap.h")
	need(t, "libpcap's headers: apt install gcc libpcap-dev", err)
	dir := t.TempDir()
	compile := exec.Command("go", "build", "-buildvcs=false", "-tags", "libpcap", "-o", dir+"/", "gselab/switchd/cmd/switchd")
	compile.Env = append(os.Environ(), "CGO_ENABLED=1")
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, name := range []string{"gselab", "gselab-containers", "trafficd"} {
		must(t, os.Link(filepath.Join(programDir, name), filepath.Join(dir, name)))
	}
	file := saveLab(t, `name: libpcap
topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
schemes: [gse]
nic: {ack_timeout: 100us}
traffic: [{name: across, pattern: flow, from: h0, to: h1, size: 2MB}]
faults:
  - {at: 20us, kind: node-down, node: spine0, for: 30us}
  - {at: 150us, kind: link-down, link: leaf1-spine0, for: 30us}
`)
	out := filepath.Join(dir, "out")
	if output, err := exec.Command(filepath.Join(dir, "gselab"), "run", file, "--engine", "containers", "--capture", "leaf0-spine0", "-o", out).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	virtual := launch(t, "run", file, "--capture", "leaf0-spine0")
	virtual.wantExit(0)
	for _, name := range []string{"gse/flows.csv", "gse/leaf0-spine0.pcapng"} {
		got, err := os.ReadFile(filepath.Join(out, name))
		must(t, err)
		if !bytes.Equal(got, virtual.result(name)) {
			t.Errorf("%s differs from virtual time's", name)
		}
	}
}
