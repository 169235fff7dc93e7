package manual

import (
	"cmp"
	"fmt"
	"regexp"
	"testing"
)

// A standIn replaces a part of a command that cannot run in a test as written.
// All that match apply, in order. $$ starts a variable of the shell.
type standIn struct {
	written, instead string
	outcome
}

// An outcome is what a command must end with.
type outcome struct {
	status int
	shows  string
	// interrupted gives it a Ctrl-C once it has shown that.
	interrupted bool
}

var standIns = []standIn{
	// A module of the reader's builds on this checkout. Without the profile it shares the tests' compiled packages.
	{written: `--source ~/gselab`, instead: `--source "$$CHECKOUT"`},
	{written: `^make -C aimd`, instead: `GOFLAGS="$$GOFLAGS -pgo=off" $0`},
	// Linking the programs for containers takes long, so it is done once, when they are needed.
	{written: ` make -C aimd$`, instead: `$0 virtual`},
	{written: `^sudo aimd/bin/gselab run .*--engine containers`, instead: `GOFLAGS="$$GOFLAGS -pgo=off" make -C aimd && $0`},
	{written: `^go -C aimd run`, instead: `CGO_ENABLED=0 $0`},

	// These take minutes, change the checkout or the machine, or download.
	{written: `^make demo$`, instead: `make demo && bin/gselab run demo`},
	{written: `(^|&& )(sudo )?make `, instead: `${1}make -n -C "$$CHECKOUT" `},
	{written: `^(\w+=\S+ )*go test .*`, instead: `true`}, // checkNames finds the package and the test
	{written: ` --pull`, instead: ``},
	{written: `^sudo gselab rdma.*`, instead: `$0 --help`}, // make test-wire runs it
	{written: `^(sudo apt-get install qemu|apt-get download|dpkg -x) ?.*`, instead: `true`},
	{written: `^sudo install (.*) /usr/local/bin`, instead: `install $1 "$$(mktemp -d -p .)"`},
	{written: `^sudo (apt|dnf) (install|remove) .*`, instead: `true`}, // the tests of the release install the packages

	// This fails where containers cannot run.
	{written: `^gselab doctor`, instead: `sudo $0`},

	// Containers run a small lab, unpaced.
	{written: `run demo (--engine containers)( --slowdown \d+)?`, instead: `run "$$FIXTURES/small.yaml" $1`},

	// A page's virtual labs are in a folder of its own.
	{written: `^bin/gselab deploy .*--engine virtual.*`, instead: `$0 --slowdown 100`},
	{written: `^bin/gselab (deploy .*--engine virtual|destroy|traffic|fault|inspect|show|capture|pause|step|resume|set|save)\b`,
		instead: `$$APART $0`},

	// One lab in containers is deployed for all. It is named, since the machine may have others.
	{written: `^sudo gselab deploy (\S+).*`, instead: `gselab validate $1`},
	{written: `(sudo \S*gselab (traffic|fault|inspect|show|capture|exec))\b`, instead: `$1 $$LAB`},
	{written: `gselab-demo-\w+-leaf1`, instead: `$$LEAF`},
	{written: `^go tool gnmi_cli (.*)127.0.0.1:PORT`, instead: `go -C "$$CHECKOUT" tool gnmi_cli $1$$GNMI`},

	// These would wait for Ctrl-C, a screen or a long time.
	{written: `(capture .*-c) 1000`, instead: `$1 10`},
	{written: `^(.* -o -) \| wireshark -k -i`, instead: `gselab export dissector -o gse.lua && $1 -c 10 | tshark -r`},
	{written: `tshark -i eth1`, instead: `$0 -c 1`},
	{written: `iperf3 --server.*`, instead: `$0 --idle-timeout 60 && ` + // as a daemon, it returns before it listens
		`until gselab exec $$LAB h1 -- ss -ltn | grep :5201; do ((SECONDS < 60)) || exit; sleep 0.1; done`},
	{written: `iperf3 --client`, instead: `iperf3 --time 1 --client`},
	{written: `-query_type streaming`, instead: `$0`, outcome: outcome{status: 1, shows: "eth1/rx-cnps, ", interrupted: true}},
	{written: `gselab ui( \S+)?.*`, instead: `gselab ui$1 --no-open`, outcome: outcome{shows: "Ctrl-C", interrupted: true}},
	{written: `gselab serve `, instead: `$0`, outcome: outcome{shows: "Ctrl-C", interrupted: true}},
	{written: `^(prometheus .*tsdb.path=(\S+) .*):9090`, instead: `test -d $2 && exec $1:0`, outcome: outcome{shows: "Server is ready", interrupted: true}},

	// The tests of package containers build these images and start such a lab, under names of their own.
	{written: `^docker build -f (\S+) --target (\w+) .*`, instead: `grep -q "AS $2" $1`},
	{written: `^sudo containerlab \w+ -t (\S+).*`, instead: `test -f $1`},
	{written: `^sudo ip -n clab-demo-(\w+) .*`, instead: `grep -q "$1:" demo-clab/topology.clab.yml`},

	// No Grafana or cluster of the machine's is touched.
	{written: `http://localhost:3000`, instead: `$$GRAFANA`},
	{written: `^gselab campaign sweep.yaml (--slurm .*partition)=short`, instead: `.ci/slurm gselab campaign collisions $1=main`},
	{written: `^.ci/slurm (.*) collisions`, instead: `"$$CHECKOUT"/.ci/slurm $1 "$$FIXTURES/sweep.yaml" -o "$$(mktemp -d -p .)"`},

	// The reader has made these.
	{written: `^sha256sum -c `, instead: `d=gselab-0-linux-amd64; mkdir -p $$d/bin && cp bin/gselab $$d/bin && tar -cf $$d.tar.gz $$d --remove-files && sha256sum *.gz >SHA256SUMS && $0`},
}

var (
	comment = regexp.MustCompile(`\s+# .*`)
	// harmless are the commands that need no stand-in: they touch only the page's folder and a lab of their own.
	harmless = regexp.MustCompile(`^((sudo )?(\w+/)*gselab (run|explain|compare|validate|campaign|benchmark|collective|` +
		`report|export|labs|schemes|init|doctor|version)\b|` +
		`(grep|cmp|cat|head|ls) |tshark .*-r |tar -xf |source <\(gselab completion )`)
	// harmful reaches beyond those, with a stand-in or without.
	harmful = regexp.MustCompile(`://|--pull|--all\b|^([^$].*)?gselab (deploy|destroy)|^(sudo )?(\w+/)*gselab .*--slurm`)
)

// runnable returns what is run for a command of the manual.
func runnable(written string) (command string, want outcome, err error) {
	command = written
	replaced := false
	for _, s := range standIns {
		if pattern := regexp.MustCompile(s.written); pattern.MatchString(command) {
			command, want, replaced = pattern.ReplaceAllString(command, s.instead), cmp.Or(s.outcome, want), true
		}
	}
	if harmful.MatchString(command) || !replaced && !harmless.MatchString(command) {
		err = fmt.Errorf("a test may not run %q: give it a row in standIns", command)
	}
	return command, want, err
}

func TestNoCommandReachesBeyondTheTest(t *testing.T) {
	for _, written := range []string{
		"sudo gselab destroy --all", "gselab export grafana --push http://grafana:3000",
		"gselab campaign mine.yaml --slurm", "rm -r results", "sudo bin/gselab deploy demo",
	} {
		if command, _, err := runnable(written); err == nil {
			t.Errorf("%q would run as %q", written, command)
		}
	}
}

func TestEveryStandInIsInUse(t *testing.T) {
	used := make([]bool, len(standIns))
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			commands, _ := b.commands()
			for _, command := range commands {
				command = comment.ReplaceAllString(command, "")
				for i, s := range standIns {
					pattern := regexp.MustCompile(s.written)
					used[i] = used[i] || b.isShell() && pattern.MatchString(command)
					command = pattern.ReplaceAllString(command, s.instead)
				}
			}
		}
	}
	for i, s := range standIns {
		if !used[i] {
			t.Errorf("no page has %s", s.written)
		}
	}
}
