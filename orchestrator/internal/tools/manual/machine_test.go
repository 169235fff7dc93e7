package manual

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

// A machine has what all pages share: the programs, and one deployed lab.
type machine struct {
	root, bin string
	// buildRest builds the programs that only containers and servers need.
	buildRest func() error
	doctor    func() error
	// deploy returns the variables that describe the lab.
	deploy func() ([]string, error)
	// labTurn keeps one page's commands from disturbing another's.
	labTurn sync.Mutex
}

func newMachine(t *testing.T) *machine {
	m := &machine{root: checkout(t), bin: t.TempDir()}
	testkit.DependOnSources(t, m.root)
	testkit.Must(t, m.build("-o", m.bin+"/", "./orchestrator/cmd/gselab"))
	m.buildRest = sync.OnceValue(func() error {
		return m.build("-o", m.bin+"/", "./orchestrator/cmd/gselab-containers", "./switchd/cmd/switchd", "./traffic/cmd/trafficd")
	})
	m.doctor = sync.OnceValue(func() error {
		_, err := m.gselab("doctor")
		return err
	})
	m.deploy = sync.OnceValues(func() ([]string, error) { return m.deployLab(t) })
	return m
}

// build leaves the profile out, so as to share the tests' compiled packages.
func (m *machine) build(arguments ...string) error {
	command := exec.Command("go", append([]string{"build", "-buildvcs=false", "-pgo=off", "-ldflags=-s -w"}, arguments...)...)
	command.Dir, command.Env = m.root, append(os.Environ(), "CGO_ENABLED=0")
	_, err := outputOf(command)
	return err
}

func (m *machine) gselab(arguments ...string) (string, error) {
	return outputOf(exec.Command(filepath.Join(m.bin, "gselab"), arguments...))
}

func outputOf(command *exec.Cmd) (string, error) {
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return string(output), err
}

func (m *machine) deployLab(t *testing.T) ([]string, error) {
	name := fmt.Sprint("manual-", os.Getpid())
	t.Cleanup(func() {
		_, err := m.gselab("destroy", name)
		testkit.Must(t, err)
	})
	if _, err := m.gselab("deploy", "testdata/live.yaml", "--name", name, "--loop", "--slowdown", "500"); err != nil {
		return nil, err
	}
	facts, err := m.gselab("inspect", name, "--format", "json")
	gnmi := regexp.MustCompile(`"gnmi": *"(127\.0\.0\.1:\d+)"`).FindStringSubmatch(facts)
	leaf := regexp.MustCompile(`gselab-` + name + `-[\w-]*leaf1`).FindString(facts)
	if gnmi == nil || leaf == "" {
		return nil, errors.Join(err, fmt.Errorf("no gNMI address or no leaf1 in %s", facts))
	}
	return []string{"LAB=" + name, "GNMI=" + gnmi[1], "LEAF=" + leaf}, nil
}

var (
	needsRest = regexp.MustCompile(`\bsudo |\$LAB|\$APART|gselab (serve|doctor) |--push|--engine`)
	needsLab  = regexp.MustCompile(`\$(LAB|GNMI|LEAF)\b`)
	// tools has the Debian packages that a command needs, by a part of it.
	tools = []struct{ sign, program, packages string }{
		{"tshark ", "tshark", "tshark"},
		{"prometheus ", "prometheus", "prometheus"},
		{"gselab serve ", "prometheus", "prometheus"},
		{"ping ", "ping", "iputils-ping"},
		{"iperf3 ", "iperf3", "iperf3"},
		{"ip ", "ip", "iproute2"},
		{"ss ", "ss", "iproute2"},
		{"make ", "make", "make"},
	}
)

// provide returns the variables that a command uses, or skips it for what it lacks.
func (m *machine) provide(t *testing.T, command string) (env []string) {
	for _, tool := range tools {
		if strings.Contains(" "+command, " "+tool.sign) {
			_, err := exec.LookPath(tool.program)
			testkit.Need(t, tool.program+": apt-get install "+tool.packages, err)
		}
	}
	if strings.Contains(command, ".ci/slurm") {
		needSlurm(t)
	}
	if strings.Contains(command, "sha256sum") {
		testkit.NeedLinux(t, "as the example is its archive")
	}
	live := needsLab.MatchString(command)
	if live || needsRest.MatchString(command) {
		testkit.Must(t, m.buildRest())
	}
	if live || strings.Contains(command, "sudo ") {
		testkit.Need(t, "Linux, Docker and root: see gselab doctor", m.doctor())
	}
	if live {
		lab, err := m.deploy()
		testkit.Must(t, err)
		m.labTurn.Lock()
		t.Cleanup(m.labTurn.Unlock)
		env = append(env, lab...)
	}
	if strings.Contains(command, "$GRAFANA") {
		env = append(env, "GRAFANA="+grafanaStandIn(t))
	}
	return env
}

func needSlurm(t *testing.T) {
	_, err := outputOf(exec.Command("bash", "-c",
		`PATH=$PATH:/usr/sbin:/sbin; ((EUID == 0)) && type slurmctld slurmd sbatch munged ip && unshare --net --pid --fork true`))
	testkit.Need(t, "root, and Slurm: apt-get install slurmctld slurmd slurm-client munge iproute2", err)
}

// grafanaStandIn accepts whatever it is given. Package grafana tests what that is.
func grafanaStandIn(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{"uid": "gselab", "url": "/d/gselab"})
	}))
	t.Cleanup(server.Close)
	return server.URL
}
