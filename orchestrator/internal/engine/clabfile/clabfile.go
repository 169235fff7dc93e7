// Package clabfile describes a real-time lab in containerlab's terms, so that it runs without gselab.
//
//	clabfile.go      the files of the nodes, with description.go, and what the export leaves out
//	topology.go      containerlab's file, with links.go
//	monitoring.go    Prometheus and Grafana
package clabfile

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/config/nodefile"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Topology is the name of containerlab's file.
const Topology = "topology.clab.yml"

const (
	fabricFile = "fabric.yaml"
	nodeFile   = "node.yaml"
	scriptFile = "traffic.gz"

	// A host sees only its own links come up. Its traffic waits this long for containerlab to make the others.
	leastWait, waitPerNode, longestWait = 5 * units.Second, units.Second / 2, 600 * units.Second
)

const dockerfile = `FROM scratch AS switchd
COPY switchd /
ENTRYPOINT ["/switchd"]

FROM scratch AS trafficd
COPY trafficd /
ENTRYPOINT ["/trafficd"]
`

// Export is a folder that containerlab can start.
type Export struct {
	// Files has the content of each, by its relative path.
	Files map[string][]byte
	// Warnings say what of the plan is left out.
	Warnings []string
	// Guide says how to start it, and what it shows.
	Guide string

	plan *engine.Plan
	// scripts is indexed by host, and is nil if they have no traffic.
	scripts [][]byte
}

// New exports a plan of a lab.Lab that is Alone.
func New(plan *engine.Plan) (*Export, error) {
	fabric := nodefile.Fabric{Lab: plan.Lab, Scheme: plan.Scheme, Divisor: plan.RealTime.Divisor, Nodes: plan.Nodes}.Encode()
	e := &Export{plan: plan, Files: map[string][]byte{"Dockerfile": []byte(dockerfile), fabricFile: fabric}}
	if size := units.Bytes(len(fabric)); size > nodefile.MaxSize {
		e.warnf("the nodes will not start: %s has %v, and they read at most %v; export a smaller lab to run it",
			fabricFile, units.Round(size), nodefile.MaxSize)
	} else if len(plan.Flows)+len(plan.Programs) > 0 {
		if err := e.encodeScripts(); err != nil {
			return nil, err
		}
	}
	for id := range plan.Nodes {
		if err := e.addNode(id); err != nil {
			return nil, err
		}
	}
	e.warnOfLinuxHosts()
	monitors, err := e.addMonitoring()
	if err != nil {
		return nil, err
	}
	e.Guide = e.guide()
	e.Files[Topology] = e.topology(monitors)
	return e, nil
}

func (e *Export) warnf(format string, args ...any) {
	e.Warnings = append(e.Warnings, fmt.Sprintf(format, args...))
}

func (e *Export) name(id int) string { return NodeName(e.plan.Nodes[id].Name, id) }

func (e *Export) folder(id int) string { return path.Join("nodes", e.name(id)) }

// isDaemon says that switchd or trafficd runs the node.
func (e *Export) isDaemon(id int) bool {
	_, isLinux := e.plan.Linux[id]
	return !isLinux
}

func (e *Export) wait() units.Time {
	return min(leastWait+waitPerNode*units.Time(len(e.plan.Nodes)), longestWait)
}

func (e *Export) addNode(id int) error {
	spec, folder := &e.plan.Nodes[id], e.folder(id)
	described, err := json.MarshalIndent(describe(e.plan, id), "", "  ")
	if err != nil {
		return err
	}
	e.Files[path.Join(folder, "node.json")] = append(described, '\n')
	if !e.isDaemon(id) {
		return nil
	}
	// The path holds in the container too, where the folder is /lab and the fabric's file is in /.
	member := nodefile.Member{Name: spec.Name, Fabric: "../../" + fabricFile}
	if e.plays() && spec.Role == device.Host {
		member.Script, member.Wait = scriptFile, e.wait()
		e.Files[path.Join(folder, scriptFile)], err = nodefile.EncodeScript(e.scripts[id])
	}
	e.Files[path.Join(folder, nodeFile)] = member.Encode()
	return err
}

// encodeScripts keeps all or none, since hosts wait for one another. Each rank's has its whole job, so they may be very large.
func (e *Export) encodeScripts() error {
	var size units.Bytes
	for id := range e.plan.Scripts {
		var script bytes.Buffer
		if err := gob.NewEncoder(&script).Encode(&e.plan.Scripts[id]); err != nil {
			return err
		}
		if size += units.Bytes(script.Len()); size > nodefile.MaxScript {
			e.scripts = nil
			e.warnf("the traffic is left out, as its files would hold more than %v; export fewer flows or ranks", nodefile.MaxScript)
			return nil
		}
		e.scripts = append(e.scripts, script.Bytes())
	}
	return nil
}

func (e *Export) plays() bool { return e.scripts != nil }

func (e *Export) warnOfLinuxHosts() {
	var multiHomed []string
	for _, id := range slices.Sorted(maps.Keys(e.plan.Linux)) {
		switch guest, name := e.plan.Linux[id], e.plan.Nodes[id].Name; {
		case guest.Interface != "":
			e.warnf("%s is a macvlan link, which takes all that arrives on %s from the machine while the lab is up; "+
				"give its far side %v and an MTU of at most %d", name, guest.Interface, addressOf(id), e.strangersMTU())
		case guest.Tap != "":
			e.warnf("containerlab makes no taps, so %s is a veth called %s; bridge a tap to it, "+
				"and give the guest %v and an MTU of at most %d", name, guest.Tap, addressOf(id), e.strangersMTU())
		}
		if len(e.plan.Nodes[id].Ports) > 1 {
			multiHomed = append(multiHomed, e.plan.Nodes[id].Name)
		}
	}
	if len(multiHomed) > 0 {
		e.warnf("a Linux host with several links uses only the first: %s", spelling.List(multiHomed))
	}
	for _, f := range e.plan.Flows {
		if e.plays() && (!e.isDaemon(int(f.Src)) || !e.isDaemon(int(f.Dst))) {
			e.warnf("Linux hosts have no RoCE NIC here, so flows from or to them do not complete, such as %s to %s; "+
				"nor does what waits for those", e.plan.Nodes[f.Src].Name, e.plan.Nodes[f.Dst].Name)
			return
		}
	}
}
