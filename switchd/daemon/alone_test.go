//go:build linux

package daemon

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vishvananda/netlink"
)

const loneSwitch = `format: 1
scheme: roce
settings: {switch: {keepalive: 0ns}}
hosts: [h0]
switches: [leaf0]
links: [{a: h0:eth1, b: leaf0:eth1, rate: 1Gbps, delay: 1us}]
`

// switchdCommand runs this test's program as switchd, in a folder that has a file for each node.
func switchdCommand(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	command := exec.CommandContext(t.Context(), self, args...)
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), roleVariable+"=switchd")
	for _, name := range []string{"h0", "leaf0"} {
		must(t, os.WriteFile(filepath.Join(command.Dir, name+".yaml"), []byte(loneSwitch+"node: "+name), 0o600))
	}
	return command
}

func TestADaemonSaysWhatIsWrongWithItsCommandLine(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	for _, c := range []struct {
		args, want string
		status     int
	}{
		{"", "--config FILE [--listen ADDRESS]", 2},
		{"--config leaf0.yaml dir", "Usage:", 2},
		{"--listen 127.0.0.1:0 dir", "Usage:", 2},
		{"--config none.yaml", "none.yaml: no such file or directory; name a node's YAML file", 2},
		{"--config h0.yaml", `"h0" is a host; run it with trafficd`, 2},
		{"--config leaf0.yaml --listen " + taken.Addr().String(), "address already in use; give --listen a free port", 1},
	} {
		command := switchdCommand(t, strings.Fields(c.args)...)
		if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != c.status || !strings.Contains(string(output), c.want) {
			t.Errorf("%q ends with %v:\n%s", c.args, command.ProcessState, output)
		}
	}
}

func TestADaemonWithAFileServesItsMetricsOnLoopback(t *testing.T) {
	r := newRig(t)
	command := switchdCommand(t, "--config", "leaf0.yaml")
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	log, err := command.StderrPipe()
	must(t, err)
	must(t, r.forwarder.do(func() error { return netlink.LinkSetUp(&netlink.Device{LinkAttrs: netlink.LinkAttrs{Name: "lo"}}) }))
	must(t, r.forwarder.do(command.Start))
	defer stop(command)
	if said, _ := bufio.NewReader(log).ReadString('\n'); !strings.HasSuffix(said, "http://127.0.0.1:9780/metrics\n") {
		t.Fatalf("it says %q", said)
	}
	get := func(host string) string {
		var conn net.Conn
		must(t, r.forwarder.do(func() (err error) {
			conn, err = net.Dial("tcp", defaultListen)
			return err
		}))
		defer conn.Close()
		request, err := http.NewRequest(http.MethodGet, "http://"+host+"/metrics", nil)
		must(t, err)
		request.Close = true
		must(t, request.Write(conn))
		response, err := io.ReadAll(conn)
		must(t, err)
		return string(response)
	}
	const want = `gselab_port_tx_frames_total{lab="lab",node="leaf0",peer="h0",port="0",scheme="roce"}`
	for deadline := time.Now().Add(time.Minute); !strings.Contains(get("localhost:9780"), want); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("no %s", want)
		}
	}
	if answer := get("other.example:9780"); !strings.HasPrefix(answer, "HTTP/1.1 403") {
		t.Errorf("by another name: %.100s", answer)
	}
}
