package gnmi

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	pb "github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// pair is a host and its switch. Each reading is a step, in which the switch sends one more frame of 100 bytes.
func pair() *deployed {
	var steps atomic.Int64
	lab := &live.Record{
		Schemes: []live.Scheme{{Name: "gse"}, {Name: "roce"}},
		Nodes: []live.Node{
			{Name: "h0", Role: device.Host, Ports: []live.Port{{Peer: "leaf0"}}},
			{Name: "leaf0", Role: device.Switch, Ports: []live.Port{{Peer: "h0"}, {Peer: "spine0"}}},
		},
	}
	return &deployed{lab, func(context.Context) (*live.Status, error) {
		step := steps.Add(1)
		nodes := make([]node.Status, 2)
		nodes[0].Ports, nodes[0].NIC.CNPsSent = make([]device.PortCounters, 1), 6
		nodes[1].Ports = []device.PortCounters{{}, {TxFrames: step, TxBytes: units.Bytes(120 * step), RxPauseFrames: 4, RxCNPs: 9, PausedTime: 3 * units.Microsecond}}
		nodes[1].Drops[device.DropLinkDown] = 5
		return &live.Status{LabTime: units.Time(step) * units.Microsecond, Schemes: []live.SchemeStatus{{}, {Nodes: nodes}}}, nil
	}}
}

var client = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "tool", "-n", "gnmi_cli").Output() })

// ask runs gnmi_cli against a new server, until it ends or has said what is awaited.
// It returns its words with single spaces between them.
func ask(t *testing.T, awaited string, arguments ...string) string {
	t.Helper()
	program, err := client()
	if err != nil {
		t.Fatalf("building gnmi_cli: %v", err)
	}
	address, stop, err := Serve(t.Context(), pair())
	if err != nil || !strings.HasPrefix(address, "127.0.0.1:") {
		t.Fatal(address, err)
	}
	defer func() { _ = stop() }()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	arguments = append([]string{"-insecure", "-logtostderr", "-address", address}, arguments...)
	command := exec.CommandContext(ctx, strings.TrimSpace(string(program)), arguments...)
	output, err := command.StdoutPipe()
	command.Stderr = command.Stdout
	testkit.Must(t, errors.Join(err, command.Start()))
	var words []string
	for lines := bufio.NewScanner(output); !strings.Contains(strings.Join(words, " "), awaited) && lines.Scan(); {
		words = append(words, strings.Fields(lines.Text())...)
	}
	cancel()
	_ = command.Wait() // a refusal is in the output
	return strings.Join(words, " ")
}

func get(target, path string) []string {
	return []string{"-get", "-proto", fmt.Sprintf("prefix {target: %q} path {%s}", target, path)}
}

func once(target, query string) []string {
	return []string{"-target", target, "-display_type", "single", "-query", query}
}

func stream(subscription string) []string {
	return []string{"-display_type", "single", "-proto", `subscribe {prefix {target: "roce/leaf0"} subscription {` + subscription + `}}`}
}

func TestARealClient(t *testing.T) {
	const (
		octets     = "/interfaces/interface[name=eth2]/state/counters/out-octets"
		shown      = "roce/leaf0/interfaces/interface/eth2/state/counters/out-octets, "
		threeTimes = shown + "100 " + shown + "200 " + shown + "300"
	)
	for name, c := range map[string]struct {
		arguments []string
		want      string
	}{
		"capabilities":      {[]string{"-capabilities"}, `name: "openconfig-interfaces"`},
		"get":               {get("roce/h0", `elem {name: "gselab"} elem {name: "nic"} elem {name: "np-cnp-sent"}`), "uint_val: 6"},
		"once":              {once("roce/leaf0", octets), shown + "100"},
		"any letter case":   {once("RoCE/Leaf0", "/system"), "hostname, leaf0"},
		"pauses":            {once("roce/leaf0", "/interfaces/interface[name=*]/ethernet"), "eth2/ethernet/state/counters/in-mac-pause-frames, 4"},
		"wildcards":         {once("roce/leaf0", "/.../rx-cnps"), "roce/leaf0/gselab/port/eth1/rx-cnps, 0 roce/leaf0/gselab/port/eth2/rx-cnps, 9"},
		"times":             {once("roce/leaf0", "/gselab/*/paused-ns"), "eth2/paused-ns, 3000"},
		"drops":             {once("roce/leaf0", "/gselab/drops[reason=link_down]"), "drops/link_down/count, 5"},
		"poll":              {append(once("roce/leaf0", octets), "-query_type", "polling", "-polling_interval", "10ms", "-count", "2", "-display_type", "group"), `"out-octets": 300`},
		"stream":            {stream(`path {elem {name: "interfaces"} elem {name: "interface" key {key: "name" value: "eth2"}} elem {name: "..."} elem {name: "out-octets"}} mode: SAMPLE`), threeTimes},
		"no target":         {get("", ""), "such as gse/h0"},
		"unknown scheme":    {get("rocee/h0", ""), "NotFound desc = unknown scheme"},
		"unknown node":      {get("roce/h7", ""), "NotFound desc = unknown node"},
		"no step yet":       {get("gse/h0", ""), "Unavailable"},
		"a switch's NIC":    {get("roce/leaf0", `elem {name: "gselab"} elem {name: "nic"}`), "NotFound"},
		"one absent path":   {once("roce/leaf0", "/gselab/nic,/system"), "hostname, leaf0"},
		"too deep":          {once("roce/leaf0", strings.Repeat("/...", 33)), "the limit is 32"},
		"too often":         {stream("path {} mode: SAMPLE sample_interval: 1000"), "give from 100ms"},
		"on change":         {stream("path {} mode: ON_CHANGE"), "use SAMPLE"},
		"unknown encoding":  {[]string{"-get", "-proto", "path {} encoding: ASCII"}, "no encoding ASCII"},
		"nothing to change": {[]string{"-set", "-proto", "delete {}"}, "read-only"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := ask(t, c.want, c.arguments...); !strings.Contains(got, c.want) {
				t.Errorf("no %q in: %s", c.want, got)
			}
		})
	}
}

func TestASubscriptionToAnAbsentPathStaysOpen(t *testing.T) {
	address, stop, err := Serve(t.Context(), pair())
	testkit.Must(t, err)
	defer func() { _ = stop() }()
	connection, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	testkit.Must(t, err)
	defer connection.Close()
	const absent, present = `subscription {path {elem {name: "bgp"}} mode: SAMPLE}`, `subscription {path {elem {name: "system"}} mode: SAMPLE}`
	for list, want := range map[string]string{
		"mode: ONCE " + absent:             "sync EOF",
		"mode: POLL " + absent:             "sync sync sync",
		"mode: STREAM " + absent + present: "update sync update update",
	} {
		request := new(pb.SubscribeRequest)
		testkit.Must(t, prototext.Unmarshal([]byte(`subscribe {prefix {target: "roce/leaf0"} `+list+`}`), request))
		call, err := pb.NewGNMIClient(connection).Subscribe(t.Context())
		testkit.Must(t, err)
		testkit.Must(t, call.Send(request))
		var got []string
		for range strings.Fields(want) {
			response, err := call.Recv()
			switch {
			case err != nil:
				got = append(got, err.Error())
			case response.GetSyncResponse():
				got = append(got, "sync")
			default:
				got = append(got, "update")
			}
			if err == nil && request.GetSubscribe().GetMode() == pb.SubscriptionList_POLL {
				testkit.Must(t, call.Send(&pb.SubscribeRequest{Request: &pb.SubscribeRequest_Poll{Poll: &pb.Poll{}}}))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gives %q, want %s", list, got, want)
		}
	}
}

func TestRedundantSamplesAreSuppressedUntilTheHeartbeat(t *testing.T) {
	var s subscription
	if err := s.schedule(&pb.Subscription{SuppressRedundant: true, HeartbeatInterval: uint64(3 * time.Second)}); err != nil {
		t.Fatal(err)
	}
	source, began := pair(), time.Now()
	var sent []int
	for second := range 5 {
		reading, err := source.Read(t.Context(), "roce/leaf0")
		if err != nil {
			t.Fatal(err)
		}
		sample := pattern{{Name: "..."}, {Name: "out-pkts"}}.pick(leavesOf(reading))
		sent = append(sent, len(s.news(began.Add(time.Duration(second)*time.Second), sample)))
	}
	if want := []int{2, 1, 1, 2, 1}; !slices.Equal(sent, want) {
		t.Errorf("sent %v leaves, want %v", sent, want)
	}
}

func FuzzGet(f *testing.F) {
	seed, _ := proto.Marshal(&pb.GetRequest{
		Prefix: &pb.Path{Target: "roce/leaf0"},
		Path:   []*pb.Path{{Elem: []*pb.PathElem{{Name: "..."}, {Name: "port", Key: map[string]string{"name": "*"}}}}},
	})
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		var request pb.GetRequest
		if proto.Unmarshal(data, &request) != nil {
			return
		}
		if response, err := (&server{source: pair()}).Get(t.Context(), &request); err == nil && len(response.GetNotification()) != len(request.GetPath()) {
			t.Errorf("%d notifications for %d paths", len(response.GetNotification()), len(request.GetPath()))
		}
	})
}
