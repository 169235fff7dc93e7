package cli

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// hasPausedLab returns the client of a lab that has played its own traffic.
func (u *user) hasPausedLab() *live.Client {
	u.hasVirtualLab("watched")
	record, err := live.Find(u.app.LabsDir, "")
	must(u, err)
	_, err = record.Client().Await(u.ctx, 1, nil)
	must(u, err)
	u.types("pause", statusDone)
	return record.Client()
}

func (u *user) statusOf(client *live.Client) *live.Status {
	status, err := client.Status(u.ctx)
	must(u, err)
	return status
}

// repeats runs the lab file of a saved folder, and compares the files that hold results.
func (u *user) repeats(dir string, status int) {
	u.Helper()
	u.types("run "+dir+"/lab.yaml -o again --force", status)
	for _, name := range u.opens(dir).Run.Files {
		if !strings.HasSuffix(name, results.TimingFile) && name != results.ReportFile && read(u, dir, name) != read(u, "again", name) {
			u.Errorf("%s of %s is not repeated", name, dir)
		}
	}
}

func TestAPausedLabAnswersAndMovesOnlyByItsSteps(t *testing.T) {
	u := newUser(t)
	client := u.hasPausedLab()
	paused := u.statusOf(client).LabTime
	u.types("traffic pattern=flow from=h0 to=h1 size=1MB", statusDone)
	u.sees(&u.stderr, "is paused")
	u.types("fault kind=loss link=h0-leaf0 rate=1% at=1ms", statusDone)
	u.types("show ports", statusDone)
	u.types("inspect", statusDone)
	u.sees(&u.stdout, "paused")
	for _, bad := range []string{"0", "-1us", "10", "300s"} {
		u.types("step --by="+bad, statusBadInput)
	}
	u.types("step", statusDone)
	u.types("step watched --by 1234.5ns", statusDone)
	if s := u.statusOf(client); s.LabTime-paused != 11_234_500*units.Picosecond || !s.Paused || !s.Busy || s.Episode != 2 {
		t.Errorf("the steps took lab time from %v to %v; paused %v, busy %v, episode %d", paused, s.LabTime, s.Paused, s.Busy, s.Episode)
	}

	// The lab is resumed only once the command has said what it waits for.
	u.app.Stderr = io.MultiWriter(&u.stderr, writerFunc(func() {
		_, err := client.Resume(u.ctx)
		must(t, err)
	}))
	u.types("traffic pattern=flow from=h1 to=h0 size=1KB --wait", statusDone)
	u.sees(&u.stderr, "The lab is paused at", "gselab resume")
	u.sees(&u.stdout, "flow-2")
}

type writerFunc func()

func (w writerFunc) Write(text []byte) (int, error) {
	w()
	return len(text), nil
}

func TestPauseEndsALongStep(t *testing.T) {
	u := newUser(t)
	u.slowdown = 10_000 // so the step is taken in four million parts
	client := u.hasPausedLab()
	from := u.statusOf(client).LabTime
	ended := make(chan error)
	go func() {
		_, err := client.Step(u.ctx, 200*units.Second)
		ended <- err
	}()
	for u.statusOf(client).LabTime == from {
		continue
	}
	u.types("step", statusBadInput)
	u.types("pause", statusDone)
	if err := <-ended; err == nil || !strings.Contains(err.Error(), "of the step left") {
		t.Errorf("the step gave %v", err)
	}
	if first, second := u.statusOf(client), u.statusOf(client); first.LabTime != second.LabTime || !second.Paused {
		t.Errorf("the lab went on from %v to %v", first.LabTime, second.LabTime)
	}
}

func TestOneFaultEndsWhileFlowsAndOthersGoOn(t *testing.T) {
	u := newUser(t)
	client := u.hasPausedLab()
	u.types("traffic pattern=flow from=h0 to=h1 size=1MB", statusDone)
	u.types("fault kind=node-freeze node=h0", statusDone)
	u.sees(&u.stdout, "(fault 1)")
	u.types("fault kind=delay link=h1-leaf1 delay=1us", statusDone)
	u.types("fault kind=node-down node=h1 at=60us", statusDone)
	u.types("step --by 30us", statusDone)
	u.types("fault --list", statusDone)
	u.sees(&u.stdout, "1      node-freeze  h0        in force", "3      node-down    h1        scheduled")
	usual := completionTimeout
	completionTimeout = time.Minute
	t.Cleanup(func() { completionTimeout = usual })
	u.types("__complete fault --end=", statusDone)
	u.sees(&u.stdout, "2\tdelay of h1-leaf1")
	u.types("fault --end 1", statusDone)
	u.types("fault watched --end 3", statusDone)
	u.sees(&u.stdout, "will not begin")
	for _, bad := range []string{"--end 3", "--end 4", "--end 0", "--end 2 --clear", "--end 2 kind=loss"} {
		u.types("fault "+bad, statusBadInput)
	}
	u.types("resume", statusDone)
	u.types("save --wait -o kept", statusDone)
	if s := u.statusOf(client); s.Restarts != 0 || len(s.Active) != 1 || s.Active[0].ID != 2 {
		t.Errorf("%d restarts, and the faults %v", s.Restarts, s.Active)
	}
	kept := u.opens("kept")
	if f := kept.Run.Faults; len(f) != 2 || *f[0].UntilNs-f[0].AtNs != 30_000 || f[1].UntilNs != nil || kept.Schemes[0].Why == nil {
		t.Errorf("the folder is not explained, or has the faults %+v", f)
	}
	u.repeats("kept", statusDone)
}

func TestSetPlaysTheEpisodeAgainAndKeepsTheLast(t *testing.T) {
	u := newUser(t)
	client := u.hasPausedLab()
	u.types("save --previous -o before", statusBadInput)
	u.types("resume", statusDone)
	u.saves("flows.csv", "src,dst,size_bytes,start_ns\nh0,h1,500000,0\n")
	u.types("fault kind=slow-link link=h1-leaf1 rate=50%", statusDone)
	u.types("traffic pattern=file file=flows.csv --wait", statusDone)
	must(t, os.Remove("flows.csv"))
	for bad, remedy := range map[string]string{
		"topology.spines=4": "deploy the lab again", "schemes=[roce]": "--scheme", "schemes.2=roce-pfc": "--scheme", "ecn.kmn=1KB": `"kmin"`,
		"traffic.0.size=1MB": "gselab traffic", "switch.buffer=1KB": "switch.buffer=1KB", "schemes.rocee.ecn.kmin=1KB": `"roce"`,
		"ecn.kmin=1KB seed=2": "seed=2", "watched": "gselab set",
	} {
		u.types("set "+bad, statusBadInput)
		u.sees(&u.stderr, remedy)
	}
	if s := u.statusOf(client); s.Restarts != 0 || s.Episode != 2 || s.Previous != 0 {
		t.Fatalf("a refusal changed the lab: %d restarts, episode %d after %d", s.Restarts, s.Episode, s.Previous)
	}

	u.types("fault kind=black-hole link=h0-leaf0", statusDone)
	u.types("set watched schemes.roce.nic.payload=1024 --wait", statusDone)
	u.sees(&u.stdout, "1 flow and 1 fault of episode 2", "Before, in episode 2", "After, in episode 3")
	u.sees(&u.stderr, "fault 2, black-hole of h0-leaf0, came after episode 2")
	if s := u.statusOf(client); s.Previous != 2 || s.Changed != "schemes.roce.nic.payload=1024" {
		t.Errorf("the previous episode is %d, and what changed is %q", s.Previous, s.Changed)
	}
	u.types("save --previous -o before", statusDone)
	u.types("save -o after", statusDone)
	u.types("save -o after", statusBadInput)
	u.types("save -o after --force", statusDone)
	u.sees(&u.stdout, "episode 3", "byte for byte")
	u.repeats("before", statusDone)
	u.repeats("after", statusDone)
	for scheme, same := range map[string]bool{"gse": true, "roce": false} {
		if got := read(t, "before", scheme, results.FlowsFile) == read(t, "after", scheme, results.FlowsFile); got != same {
			t.Errorf("that %s has the same flows is %v", scheme, got)
		}
	}
	u.types("__complete set schemes.r", statusDone)
	u.sees(&u.stdout, "schemes.roce.")
	u.types("__complete set t", statusDone)
	if strings.Contains(u.stdout.String(), "topology") {
		t.Errorf("set offers what it refuses: %s", &u.stdout)
	}
}

func TestSaveSaysWhenItsLabFileDoesNotRepeatTheEpisode(t *testing.T) {
	u := newUser(t)
	u.hasPausedLab()
	u.types("traffic pattern=flow from=h0 to=h1 size=1MB", statusDone)
	u.types("step --by 20us", statusDone)
	u.types("save -o early", statusDone)
	u.sees(&u.stderr, "saved at 20us, before it had ended")
	if s := u.opens("early").Schemes[0].Summary; s.Valid || !s.Partial || s.LabTimeNs != 20_000 {
		t.Errorf("an episode under way is saved as %+v", s)
	}
	u.types("report early", statusDone)

	// In one lab file, two files of ns-3 share their origin of time. Given one by one, each began at its own.
	u.saves("first.txt", "1\n0 1 3 100 5000 2.0\n")
	u.saves("second.txt", "1\n1 0 3 100 5000 2.00001\n")
	u.types("traffic pattern=file file=first.txt size_unit=1B", statusDone)
	u.types("traffic pattern=file file=second.txt size_unit=1B", statusDone)
	u.types("resume", statusDone)
	u.types("save --wait -o other", statusFailed)
	u.sees(&u.stderr, "does not repeat the episode: gse/flows.csv differs in line", "what the lab measured")
	if flows := u.opens("other").Schemes[0].Flows; flows[1].StartNs != flows[2].StartNs {
		t.Errorf("the folder does not have the lab's flows: %+v", flows)
	}
	u.hasOnly("early first.txt other second.txt")
}
