//go:build linux

package daemon

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// The real-time benchmark runs ping and iperf3 between two Linux hosts. They are joined by a deployed lab, or by
// a bare forwarder in the place of each daemon on the way:
//
//	10.0.0.1 -- NIC -- leaf -- spine -- leaf -- NIC -- 10.0.0.2

var (
	builtGselab = flag.String("gselab", "", "the `program` that deploys the lab of BenchmarkRealTime")
	labSettings = flag.String("set", "seed=1", "an `assignment` for that lab")
)

const (
	daemonsOnTheWay = 5
	hostMTU         = 4096
)

// hosts starts a program on host 0 or 1.
type hosts func(host int, command *exec.Cmd) error

func BenchmarkRealTime(b *testing.B) {
	if *builtGselab == "" {
		b.Skip("needs -gselab: run `make bench-real-time`")
	}
	for _, scheme := range []string{"gse", "roce"} {
		b.Run(scheme, func(b *testing.B) {
			chain, name := bareChain(b), deployTwoLeaves(b, scheme)
			lab := func(host int, command *exec.Cmd) error {
				command.Args = append([]string{*builtGselab, "exec", name, fmt.Sprint("h", host), "--"}, command.Args...)
				command.Path = *builtGselab
				return command.Start()
			}
			var bareRates, rates, bareTrips, trips []float64
			for b.Loop() {
				bareTrips, trips = append(bareTrips, ping(b, chain)...), append(trips, ping(b, lab)...)
				bareRates, rates = append(bareRates, iperf(b, chain)), append(rates, iperf(b, lab))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(bareTrips), "bare-ping-ms")
			b.ReportMetric(median(trips), "ping-ms")
			b.ReportMetric(median(bareRates)/1e9, "bare-Gb/s")
			b.ReportMetric(median(rates)/1e9, "Gb/s")
			b.ReportMetric(median(rates)/median(bareRates), "share")
			b.ReportMetric(nstat(b, lab, 1, "TcpExtTCPOFOQueue"), "segments-out-of-order")
			b.ReportMetric(nstat(b, chain, 1, "TcpExtTCPOFOQueue"), "bare-segments-out-of-order")
			b.ReportMetric(nstat(b, lab, 0, "TcpRetransSegs"), "segments-resent")
			b.ReportMetric(idleCores(b, name), "idle-cores")
			b.Logf("%s", regexp.MustCompile(`lateness.*`).Find(gselab(b, "inspect", name)))
			b.Logf("drops: %q", regexp.MustCompile(`.* drops\..*`).FindAll(gselab(b, "show", name, "counters"), -1))
		})
	}
}

func gselab(b *testing.B, args ...string) []byte {
	said, err := exec.Command(*builtGselab, args...).CombinedOutput()
	if err != nil {
		b.Fatalf("gselab %q: %v\n%s", args, err, said)
	}
	return said
}

func deployTwoLeaves(b *testing.B, scheme string) (name string) {
	name, file := "bench-"+strings.ToLower(rand.Text()[:8]), filepath.Join(b.TempDir(), "lab.yaml")
	must(b, os.WriteFile(file, []byte("topology: {leaves: 2, spines: 2, hosts_per_leaf: 1}\nlinux: [{hosts: all}]\n"), 0o600))
	gselab(b, "deploy", file, "--real-time", "--name", name, "--scheme", scheme, "--set", *labSettings)
	b.Cleanup(func() { gselab(b, "destroy", name) })
	return name
}

func bareChain(b *testing.B) hosts {
	var cores unix.CPUSet
	must(b, unix.SchedGetaffinity(0, &cores))
	nodes := []namespace{newNamespace(b, &cores)}
	for range daemonsOnTheWay + 1 {
		left, right := nodes[len(nodes)-1], newNamespace(b, &cores)
		join(b, left, Interface(1), right, Interface(0))
		nodes = append(nodes, right)
	}
	for _, n := range nodes[1 : daemonsOnTheWay+1] {
		_, said := (&rig{forwarder: n}).spawn(b, os.Args[0], "bare")
		_, err := bufio.NewReader(said).ReadString('\n')
		must(b, err)
	}
	ends := []namespace{nodes[0], nodes[daemonsOnTheWay+1]}
	for host, n := range ends {
		must(b, n.do(func() error { return makeHost(Interface(1-host), fmt.Sprintf("10.0.0.%d/16", host+1)) }))
	}
	return func(host int, command *exec.Cmd) error { return ends[host].do(command.Start) }
}

// makeHost leaves the thread and the interface as a lab's Linux host has them.
func makeHost(name, address string) error {
	link, err := netlink.LinkByName(name)
	if err != nil {
		return err
	}
	parsed, err := netlink.ParseAddr(address)
	if err != nil {
		return err
	}
	return errors.Join(netlink.AddrAdd(link, parsed), netlink.LinkSetMTU(link, hostMTU), stopOffloads(name),
		unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_NORMAL}, 0))
}

func stopOffloads(name string) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request := struct {
		name  [unix.IFNAMSIZ]byte
		value *[2]uint32
		_     [16]byte
	}{value: &[2]uint32{unix.ETHTOOL_STXCSUM, 0}}
	copy(request.name[:], name)
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(socket), unix.SIOCETHTOOL, uintptr(unsafe.Pointer(&request))); errno != 0 {
		return errno
	}
	return nil
}

func output(b *testing.B, on hosts, host int, line string) []byte {
	words := strings.Fields(line)
	command, said := exec.Command(words[0], words[1:]...), new(bytes.Buffer)
	command.Stdout, command.Stderr = said, said
	if err := errors.Join(on(host, command), command.Wait()); err != nil {
		b.Fatalf("%s: %v\n%s", line, err, said)
	}
	return said.Bytes()
}

func number(b *testing.B, text []byte) float64 {
	value, err := strconv.ParseFloat(string(text), 64)
	must(b, err)
	return value
}

func nstat(b *testing.B, on hosts, host int, counter string) float64 {
	return number(b, regexp.MustCompile(counter + ` +(\d+)`).FindSubmatch(output(b, on, host, "nstat -asz "+counter))[1])
}

func ping(b *testing.B, on hosts) (milliseconds []float64) {
	for _, match := range regexp.MustCompile(`time=(\S+) ms`).FindAllSubmatch(output(b, on, 0, "ping -c 20 -i 0.05 10.0.0.2"), -1) {
		milliseconds = append(milliseconds, number(b, match[1]))
	}
	return milliseconds
}

// iperf returns the bits a second that arrive.
func iperf(b *testing.B, on hosts) float64 {
	server := exec.Command("iperf3", "--server", "--one-off", "--bind", "10.0.0.2")
	must(b, on(1, server))
	for !bytes.Contains(output(b, on, 1, "ss -ltn"), []byte(":5201")) {
		time.Sleep(10 * time.Millisecond)
	}
	var report struct {
		End struct {
			Received struct {
				Rate float64 `json:"bits_per_second"`
			} `json:"sum_received"`
		}
	}
	must(b, errors.Join(json.Unmarshal(output(b, on, 0, "iperf3 --client 10.0.0.2 --time 3 --json"), &report), server.Wait()))
	return report.End.Received.Rate
}

// idleCores returns the processor time a second of a lab's daemons, its owner and its Prometheus.
func idleCores(b *testing.B, name string) float64 {
	const span = 10 * time.Second
	var processes []int
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		arguments, _ := os.ReadFile(folder + "/cmdline") // the process may have ended
		mounts, _ := os.ReadFile(folder + "/mountinfo")
		if bytes.Contains(arguments, []byte(name)) || bytes.Contains(mounts, []byte(" /lab ")) && bytes.Contains(mounts, []byte(name)) {
			processes = append(processes, int(number(b, []byte(filepath.Base(folder)))))
		}
	}
	if len(processes) <= daemonsOnTheWay {
		b.Fatalf("only %d processes of the lab were found", len(processes))
	}
	used := func() (sum time.Duration) {
		for _, pid := range processes {
			sum += time.Duration(processorTime(b, pid))
		}
		return sum
	}
	before := used()
	time.Sleep(span)
	return (used() - before).Seconds() / span.Seconds()
}
