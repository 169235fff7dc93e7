package cli

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/study/benchmark"
)

const quickBenchmark = "benchmark lab.yaml --test 9.1,6.7 --seeds 2 --max-size 64KiB "

func TestABenchmarkNeedsOnlyATopologyAndWritesItsTables(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", "name: '=<b>|x'\ntopology: {leaves: 2, spines: 2, hosts_per_leaf: 2}\n")
	u.types(quickBenchmark+"--dry-run", statusDone)
	u.sees(&u.stdout, "4 runs in 1 campaign; 4 to do", "9.1   AllReduce Benchmark", "Left out:", "6.7   UET PDC Scalability")
	u.hasOnly("lab.yaml")

	u.types(quickBenchmark, statusDone)
	u.sees(&u.stdout, benchmark.DraftName, "9.1 AllReduce Benchmark", "Here: 3 iterations a trial (--iterations). Draft: 100 or more.")
	dir := filepath.Join(defaultParent, "benchmark--b-x")
	if page := read(t, dir, "report.md"); !strings.HasPrefix(page, `# Benchmark of =\<b\>\|x`+"\n") {
		t.Errorf("the report opens with %.40q", page)
	}
	var report benchmark.Report
	must(t, json.Unmarshal([]byte(read(t, dir, "benchmark.json")), &report))
	rows, err := csv.NewReader(strings.NewReader(read(t, dir, "tables", "9.1.csv"))).ReadAll()
	must(t, err)
	if report.Format != 1 || len(report.Tests) != 1 || len(report.LeftOut) != 29 || len(rows) != 1+len(report.Tests[0].Tables[0].Rows) {
		t.Errorf("the report is %+v, and its table %v", report, rows)
	}

	// Its campaigns are ordinary ones.
	campaign := filepath.Join(dir, "campaigns", "allreduce")
	u.types("explain "+campaign+" --run 0.gse.2 -o again", statusDone)
	u.sees(&u.stderr, "it gave the stored result")
	u.types("campaign "+campaign+".yaml -o "+campaign+" --dry-run", statusDone)
	u.sees(&u.stdout, "0 to do")

	u.types(quickBenchmark+"--test 9.3", statusDone)
	u.sees(&u.stderr, "8 runs in 2 campaigns; 4 to do")
	u.types("benchmark lab.yaml --test 9.3 --seeds 2 --max-size 64KiB", statusDone)
	if _, err := os.Stat(filepath.Join(dir, "tables", "9.1.csv")); err == nil {
		t.Error("the table of a test that is no longer chosen is still there")
	}
	u.types(quickBenchmark+"--set switch.buffer=8MiB", statusBadInput)
	u.sees(&u.stderr, "another lab")
}

func TestAFastBenchmarkSaysWhichTablesAreApproximate(t *testing.T) {
	u := newUser(t)
	u.types("benchmark demo --test 9.1,8.3 --scheme gse --seeds 1 --max-size 64KiB --fast -o out", statusDone)
	u.sees(&u.stdout, "APPROXIMATE")
	for table, approximate := range map[string]bool{"9.1.csv": true, "8.3.csv": false} {
		if text := read(t, "out", "tables", table); strings.Contains(text, ",approximate\n") != approximate {
			t.Errorf("%s is:\n%s", table, text)
		}
	}
}

func TestABenchmarkRefusesBadInputAndWritesNothing(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", "topology: {leaves: 1, spines: 0, hosts_per_leaf: 1}\n")
	for line, want := range map[string]string{
		"lab.yaml":                  "needs two hosts or more",
		"demo --test 13":            `no test "13"`,
		"demo --test 9.5":           `no test "9.5"`,
		"demo --seeds 0":            "--seeds is 0",
		"demo --max-size 1M":        "1MB",
		"demo --max-ranks 1":        "--max-ranks is 1",
		"demo --iterations 0":       "--iterations is 0",
		"demo --duration 60s":       "give 1us to 1s",
		"demo --tasks 2":            "add --slurm",
		"demo --scheme nonsense":    "unknown scheme",
		"demo --test 9.1 -o .":      "not a benchmark's",
		"demo --test 9 -o lab.yaml": "cannot use the folder",
	} {
		u.types("benchmark "+line, statusBadInput)
		u.sees(&u.stderr, want)
	}
	u.hasOnly("lab.yaml")
	u.types("benchmark demo --test 6.1 -o out", statusFailed)
	u.sees(&u.stdout, "no scheme has Ultra Ethernet's transport; add one, such as uet")
}
