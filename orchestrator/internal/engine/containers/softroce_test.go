//go:build linux

package containers

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/docker/docker/client"
	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"gselab/orchestrator/internal/live"
)

// softRoCE is a run of gselab rdma.
type softRoCE struct {
	*process
	docker *client.Client
	// records are those of its labs so far, by ID, and guests their processes.
	records map[string]*live.Record
	guests  []string
}

func launchSoftRoCE(t *testing.T, flags ...string) *softRoCE {
	needWire(t)
	s := &softRoCE{docker: needContainers(t), records: map[string]*live.Record{}}
	name := "rdma-" + rand.Text()
	s.process = launch(t, append([]string{"rdma", "--name", name}, flags...)...)
	s.lab = name
	t.Cleanup(func() { must(t, s.destroy()) })
	return s
}

func (s *softRoCE) destroy() error {
	return exec.Command(filepath.Join(programDir, "gselab"), "destroy", s.lab).Run()
}

// awaitGuests returns once a scheme's have started.
func (s *softRoCE) awaitGuests(scheme string) {
	s.t.Helper()
	var started []string
	// Each of the command's steps has a limit, so this needs none.
	for pid := s.command.Process.Pid; len(started) < 2; time.Sleep(50 * time.Millisecond) {
		var info unix.Siginfo
		if unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) == nil && info.Signo != 0 {
			_ = s.command.Wait() // its status is read next
			if s.command.ProcessState.ExitCode() == 3 {
				need(s.t, "what gselab rdma does: "+s.output(), os.ErrNotExist)
			}
			s.t.Fatalf("gselab ended before the guests of %s started", scheme)
		}
		if strings.Contains(s.output(), scheme+": booting") {
			started = guestsOf(pid)
		}
	}
	record, err := live.Find(live.Folder(), s.lab)
	must(s.t, err)
	s.records[record.ID], s.guests = record, append(s.guests, started...)
	for _, guest := range started {
		status, err := os.ReadFile(guest + "/status")
		must(s.t, err)
		if !strings.Contains(string(status), "\nUid:\t65534\t65534") || !strings.Contains(string(status), "\nCapEff:\t0000000000000000") {
			s.t.Errorf("a guest has rights:\n%s", status)
		}
		files, _ := filepath.Glob(guest + "/fd/*")
		for _, file := range files {
			if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
				s.t.Errorf("a guest has the %s", target)
			}
		}
	}
}

// guestsOf returns the folders in /proc of a process's QEMUs.
func guestsOf(parent int) (guests []string) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	return slices.DeleteFunc(processes, func(dir string) bool {
		status, _ := os.ReadFile(dir + "/status") // the process may have ended
		return !strings.HasPrefix(string(status), "Name:\tqemu") || !strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", parent))
	})
}

func (s *softRoCE) hasGuests() bool {
	return slices.ContainsFunc(s.guests, func(dir string) bool {
		commandLine, _ := os.ReadFile(dir + "/cmdline") // empty once it has ended
		return strings.Contains(string(commandLine), "qemu")
	})
}

func (s *softRoCE) wantAllGone() {
	s.t.Helper()
	if s.hasGuests() {
		s.t.Errorf("one of the guests %q is left", s.guests)
	}
	containers, err := labelled(s.t.Context(), s.docker, labelLab+"="+s.lab)
	must(s.t, err)
	if len(containers) > 0 {
		s.t.Errorf("%d containers are left", len(containers))
	}
	for _, record := range s.records {
		if _, err := os.Stat(record.Dir); err == nil {
			s.t.Errorf("%s is left", record.Dir)
		}
		for _, host := range []int{0, 2} {
			tap := record.Nodes[host].Foreign.Tap
			if _, err := netlink.LinkByName(tap); err == nil {
				s.t.Errorf("the tap %s is left", tap)
			}
		}
	}
}

// wrongICRCs has scapy compute each ICRC of a host's link, and prints how many packets there were and how many differ.
const wrongICRCs = `
import sys
from scapy.contrib.roce import BTH
from scapy.layers.l2 import Ether
from scapy.utils import RawPcapReader
checked = wrong = 0
for i, (sent, _) in enumerate(RawPcapReader(sys.argv[1])):
    ours = sent[26:30] == bytes([10, 0, 0, 2]) or sent[30:34] == bytes([10, 0, 0, 2])
    if (ours or i % 20 == 0) and BTH in (packet := Ether(sent)):
        checked += 1
        wrong += packet[BTH].compute_icrc(None) != sent[-4:]
print(checked, wrong)
`

func TestWireSoftRoCECrossesBothSchemesAndAgreesWithOurNIC(t *testing.T) {
	dir := t.TempDir()
	s := launchSoftRoCE(t, "-o", dir)
	needProgram(t, "tshark")
	need(t, "scapy: apt install python3-scapy", exec.Command("/usr/bin/python3", "-c", "import scapy").Run())
	schemes := []string{"gse", "roce"}
	for _, scheme := range schemes {
		s.awaitGuests(scheme)
	}
	if err := s.command.Wait(); err != nil {
		t.Fatal(err)
	}
	s.wantAllGone()
	t.Log(s.output())

	dissector := filepath.Join(t.TempDir(), "gse.lua")
	must(t, exec.Command(filepath.Join(programDir, "gselab"), "export", "dissector", "-o", dissector).Run())
	for _, scheme := range schemes {
		for pattern, want := range map[string]int{
			` +(ibv_rc_pingpong|rping|ib_write_bw) +no fault .* 0 of [1-9]\d* +ok`:                          3,
			` +(ibv_rc_pingpong|rping|ib_write_bw) +leaf0-spine. fails( +[1-9]\d*){4} .* 0 of [1-9]\d* +ok`: 3,
			` +ours writes +.* 30001 .* 0 of [1-9]\d* +ok`:                                                  4,
			` +Linux writes +.* 150005 .* 0 of [1-9]\d* +ok`:                                                4,
			` +(ours|Linux) writes +(middle packet|last packet|last ACK) lost +\d+ +1 .* 0 of [1-9]\d* +ok`: 6,
			` .* ICRC spoilt .* 1 of 1 +ok`:                                                                 1,
		} {
			if got := len(regexp.MustCompile(`(?m)^`+scheme+pattern+`$`).FindAllString(s.output(), -1)); got != want {
				t.Errorf("%s has %d rows like %q, want %d", scheme, got, pattern, want)
			}
		}
		edge := filepath.Join(dir, scheme, "h2-leaf1.pcapng")
		wantWellFormed(t, dissector, false, edge)
		uplink := filepath.Join(dir, scheme, "leaf0-spine")
		wantWellFormed(t, dissector, scheme == "gse", uplink+"0.pcapng", uplink+"1.pcapng")

		output, err := exec.Command("/usr/bin/python3", "-c", wrongICRCs, edge).Output()
		must(t, err)
		var checked, wrong int
		if _, err := fmt.Sscan(string(output), &checked, &wrong); err != nil || checked < 300 || wrong != 1 {
			t.Errorf("%s: scapy finds %d of %d ICRCs wrong, want only the spoilt one (%v)", scheme, wrong, checked, err)
		}
	}
}

// wantWellFormed also wants the captures to have, between them, the packets of SEND, WRITE, READ and the connection manager.
func wantWellFormed(t *testing.T, dissector string, inGSE bool, captures ...string) {
	t.Helper()
	seen := map[int]bool{}
	for _, capture := range captures {
		// A client's port is drawn at random, and may be one that tshark takes for some other protocol's.
		output, err := exec.Command("tshark", "-n", "-X", "lua_script:"+dissector, "-r", capture, "-o", "ip.check_checksum:TRUE",
			"-d", "tcp.port==18515,echo", "-T", "fields", "-e", "frame.number", "-e", "infiniband.bth.opcode", "-e", "gse.src_gsp",
			"-e", "ip.checksum.status", "-e", "_ws.malformed").Output()
		must(t, err)
		for line := range strings.Lines(string(output)) {
			fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
			if fields[3] == "0" || fields[4] != "" {
				t.Fatalf("%s has a frame that is malformed, or has a wrong checksum: %s", capture, line)
			}
			if opcode, err := strconv.Atoi(fields[1]); err == nil && (fields[2] != "") == inGSE {
				seen[opcode] = true
			}
		}
	}
	for _, opcode := range []int{0x00, 0x02, 0x04, 0x06, 0x07, 0x08, 0x0C, 0x0D, 0x0F, 0x64} {
		if !seen[opcode] {
			t.Errorf("tshark finds no opcode %#x in %q", opcode, captures)
		}
	}
}

func TestWireSoftRoCELeavesNothingHoweverItEnds(t *testing.T) {
	for name, end := range map[string]func(*softRoCE){
		"destroy": func(s *softRoCE) {
			must(s.t, s.destroy())
			s.wantExit(1)
		},
		"kill -9": func(s *softRoCE) {
			must(s.t, s.command.Process.Signal(syscall.SIGKILL))
			eventually(s.t, "the guests to die with their owner", func() bool { return !s.hasGuests() })
			must(s.t, s.destroy())
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := launchSoftRoCE(t, "--scheme", "roce")
			s.awaitGuests("roce")
			end(s)
			s.wantAllGone()
		})
	}
}
