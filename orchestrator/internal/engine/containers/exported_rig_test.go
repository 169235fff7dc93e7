//go:build linux

package containers

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	clablog "github.com/charmbracelet/log"
	cerrdefs "github.com/containerd/errdefs"
	"github.com/containernetworking/plugins/pkg/ns"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/client"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	clab "github.com/srl-labs/containerlab/core"
	clabstages "github.com/srl-labs/containerlab/core/dependency_manager"
	clabexec "github.com/srl-labs/containerlab/exec"
	clablinks "github.com/srl-labs/containerlab/links"
	clabruntime "github.com/srl-labs/containerlab/runtime"
	clabtypes "github.com/srl-labs/containerlab/types"
	"go.yaml.in/yaml/v3"
	"golang.org/x/sys/unix"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine/clabfile"
)

// exportRig has the images that exported labs run on, under names of its own.
type exportRig struct {
	docker *client.Client
	// renamed maps the export's images to those.
	renamed *strings.Replacer
	// stranger is an image with a shell and network tools, and nothing of gselab.
	stranger string
}

func newExportRig(t *testing.T) *exportRig {
	needWire(t)
	r := &exportRig{docker: needContainers(t)}
	for _, program := range []string{"docker", "ip", "iptables", "busybox", "prometheus"} {
		needProgram(t, program)
	}
	// Docker chooses the ports.
	t.Setenv("GSELAB_PROMETHEUS_PORT", "0")
	t.Setenv("GSELAB_GRAFANA_PORT", "0")
	clablog.SetOutput(io.Discard)
	keepAThreadForTheMachine()

	tag := strings.ToLower(rand.Text())
	named := func(name string) string {
		name = "gselab-test/" + name + ":" + tag
		t.Cleanup(func() {
			_, _ = r.docker.ImageRemove(context.Background(), name, image.RemoveOptions{PruneChildren: true})
		})
		return name
	}
	dockerfile := filepath.Join(exportLab(t, "demo"), "Dockerfile")
	var renames []string
	for _, program := range []string{"switchd", "trafficd"} {
		name := named(program)
		// The label keeps Docker from sharing the image with another run.
		runDocker(t, nil, "build", "--force-rm", "--label", "gselab.test="+tag,
			"-f", dockerfile, "--target", program, "-t", name, daemonsDir(t))
		renames = append(renames, "gselab/"+program+":export", name)
	}
	prometheus := named("prometheus")
	r.stranger = named("stranger")
	runDocker(t, packed(t, "prometheus"), "import", "-c", `ENTRYPOINT ["/bin/prometheus"]`, "-c", "USER 65534", "-", prometheus)
	runDocker(t, packed(t, "busybox"), "import", "-c", `CMD ["/bin/busybox", "sleep", "3600"]`, "-", r.stranger)
	r.renamed = strings.NewReplacer(append(renames, dashboards.PrometheusImage, prometheus, dashboards.GrafanaImage, r.stranger)...)
	return r
}

// containerlab takes the network of the first thread that asks, wherever that is later, for the machine's.
var keepAThreadForTheMachine = sync.OnceFunc(func() {
	asked := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		clablinks.GetHostLinkNode()
		close(asked)
		select {}
	}()
	<-asked
})

// daemonsDir spares Docker the copying of the other programs.
func daemonsDir(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"switchd", "trafficd"} {
		must(t, os.Link(filepath.Join(programDir, name), filepath.Join(dir, name)))
	}
	return dir
}

func runDocker(t *testing.T, input io.Reader, args ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), dockerTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "docker", args...)
	command.Stdin = input
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("docker %q: %v\n%s", args, err, output)
	}
}

var libraryPath = regexp.MustCompile(`(/\S+) \(0x`)

// packed returns a root file system with a program of this machine, its libraries, and a folder /NAME that anyone may write to.
func packed(t *testing.T, name string) io.Reader {
	program, err := exec.LookPath(name)
	must(t, err)
	sources := map[string]string{path.Join("/bin", name): program}
	libraries, _ := exec.Command("ldd", program).Output() // it fails on a static program
	for _, found := range libraryPath.FindAllStringSubmatch(string(libraries), -1) {
		sources[found[1]] = found[1]
	}
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	must(t, archive.WriteHeader(&tar.Header{Name: name + "/", Typeflag: tar.TypeDir, Mode: 0o777}))
	for inImage, source := range sources {
		content, err := os.ReadFile(source)
		must(t, err)
		must(t, archive.WriteHeader(&tar.Header{Name: inImage[1:], Mode: 0o755, Size: int64(len(content))}))
		_, err = archive.Write(content)
		must(t, err)
	}
	must(t, archive.Close())
	return &layer
}

// exportLab returns the folder. gselab has ended by then.
func exportLab(t *testing.T, lab string, flags ...string) string {
	dir := filepath.Join(t.TempDir(), "export")
	launch(t, append([]string{"export", "clab", lab, "-o", dir}, flags...)...).wantExit(0)
	return dir
}

type mapping = map[string]any

// topologyFile is an export's, as a user edits it.
type topologyFile struct {
	Name     string  `yaml:"name"`
	Mgmt     mapping `yaml:"mgmt"`
	Topology struct {
		Nodes mapping   `yaml:"nodes"`
		Links []mapping `yaml:"links"`
		Rest  mapping   `yaml:",inline"`
	} `yaml:"topology"`
}

// exportedLab is one that containerlab runs.
type exportedLab struct {
	*clab.CLab
	t      *testing.T
	docker *client.Client
}

// load has containerlab read an export, once edit has changed it. All that the lab comes to have is removed at the test's end.
func (r *exportRig) load(t *testing.T, dir string, edit func(*topologyFile)) exportedLab {
	text, err := os.ReadFile(filepath.Join(dir, clabfile.Topology))
	must(t, err)
	var file topologyFile
	must(t, yaml.Unmarshal([]byte(r.renamed.Replace(string(text))), &file))
	file.Name = "test-" + strings.ToLower(rand.Text()[:8])
	file.Mgmt["network"] = "clab-" + file.Name
	edit(&file)
	text, err = yaml.Marshal(&file)
	must(t, err)
	edited := filepath.Join(dir, file.Name+".clab.yml")
	must(t, os.WriteFile(edited, text, 0o600))

	preparing.Lock()
	defer preparing.Unlock()
	l := exportedLab{t: t, docker: r.docker}
	l.CLab, err = clab.NewContainerLab(clab.WithTimeout(dockerTimeout),
		clab.WithRuntime("docker", &clabruntime.RuntimeConfig{Timeout: dockerTimeout}), clab.WithTopoPath(edited, nil))
	must(t, err)
	t.Cleanup(l.remove)
	return l
}

// startNodes and then startLinks are the steps of containerlab's Deploy, which also edits the hosts file and needs kernel modules.
func (l exportedLab) startNodes() {
	steady := context.WithoutCancel(l.t.Context())
	must(l.t, l.CreateNetwork(steady))
	l.letNodesTalk()
	must(l.t, l.DeployNodes(steady, slices.Collect(maps.Keys(l.Nodes)), dockerWorkers))
}

// letNodesTalk adds the rule that Docker has for each of its bridges, as the daemon of .ci/docker leaves the firewall alone.
func (l exportedLab) letNodesTalk() {
	rule := func(action string) {
		bridge := l.Config.Mgmt.Bridge
		output, err := exec.Command("iptables", "--wait", action, "FORWARD", "-i", bridge, "-o", bridge, "-j", "ACCEPT").CombinedOutput()
		if err != nil {
			l.t.Fatalf("iptables %s: %v\n%s", action, err, output)
		}
	}
	rule("--insert")
	l.t.Cleanup(func() { rule("--delete") })
}

func (l exportedLab) startLinks() error {
	ctx := l.t.Context()
	var links []clablinks.Link
	for _, i := range slices.Sorted(maps.Keys(l.Links)) {
		links = append(links, l.Links[i])
	}
	err := l.DeployLinks(ctx, links)
	for _, node := range l.Nodes {
		clabstages.NewDependencyNode(node).EnterStage(ctx, clabtypes.WaitForConfigure)
		err = errors.Join(err, node.RunExecFromConfig(ctx, clabexec.NewExecCollection()))
	}
	return err
}

// remove leaves out containerlab's Destroy, which rewrites the hosts file, and keeps the network of a lab that has no container.
func (l exportedLab) remove() {
	ctx := context.Background()
	for name, node := range l.Nodes {
		if l.t.Failed() {
			log, _ := exec.Command("docker", "logs", "--tail", "5", node.Config().LongName).CombinedOutput() // the log says why not
			l.t.Logf("%s: %s", name, log)
		}
		err := l.docker.ContainerRemove(ctx, node.Config().LongName, container.RemoveOptions{Force: true, RemoveVolumes: true})
		if err != nil && !cerrdefs.IsNotFound(err) {
			l.t.Error(err)
		}
	}
	namespaces, _ := filepath.Glob(filepath.Join(netnsDir, "*clab-"+l.Config.Name+"-*"))
	for _, name := range namespaces {
		_ = unix.Unmount(name, unix.MNT_DETACH) // only that of a stopped node's links is a mount
		must(l.t, os.Remove(name))
	}
	must(l.t, l.Runtimes["docker"].DeleteNet(ctx))
	if _, err := l.docker.NetworkInspect(ctx, l.Config.Mgmt.Network, network.InspectOptions{}); !cerrdefs.IsNotFound(err) {
		l.t.Errorf("the network %s is left: %v", l.Config.Mgmt.Network, err)
	}
}

func (l exportedLab) inspect(node string) container.InspectResponse {
	found, err := l.docker.ContainerInspect(l.t.Context(), l.Nodes[node].Config().LongName)
	must(l.t, err)
	if !found.State.Running {
		l.t.Fatalf("%s has ended with status %d", node, found.State.ExitCode)
	}
	return found
}

// address is the node's on the management network.
func (l exportedLab) address(node string) string {
	return l.inspect(node).NetworkSettings.Networks[l.Config.Mgmt.Network].IPAddress
}

// within does something in a node's network.
func (l exportedLab) within(node string, do func() error) {
	l.t.Helper()
	must(l.t, ns.WithNetNSPath(fmt.Sprintf("/proc/%d/ns/net", l.inspect(node).State.Pid), func(ns.NetNS) error { return do() }))
}

// shell runs a command in a node that has the stranger's image.
func (l exportedLab) shell(node, command string) (output string, ok bool) {
	result, err := l.Nodes[node].RunExec(l.t.Context(), clabexec.NewExecCmdFromSlice([]string{"/bin/busybox", "sh", "-c", command}))
	must(l.t, err)
	return result.GetStdOutString() + result.GetStdErrString(), result.GetReturnCode() == 0
}

// metric returns the sum of a node's series of one name, for one peer unless that is empty. It waits for the node to have them.
func (l exportedLab) metric(node, name, peer string) (sum float64) {
	l.t.Helper()
	scraper := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 10 * time.Second}
	var family *dto.MetricFamily
	eventually(l.t, node+" to serve "+name, func() bool {
		response, err := scraper.Get("http://" + l.address(node) + ":9780/metrics")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		families, err := new(expfmt.TextParser).TextToMetricFamilies(response.Body)
		family = families["gselab_"+name]
		return err == nil && family != nil
	})
	for _, m := range family.Metric {
		if peer == "" || slices.ContainsFunc(m.Label, func(p *dto.LabelPair) bool { return p.GetName() == "peer" && p.GetValue() == peer }) {
			sum += m.GetCounter().GetValue() + m.GetGauge().GetValue()
		}
	}
	return sum
}
