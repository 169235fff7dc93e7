package released

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/tools/testkit"
)

func (tr *tree) readsLabFiles(t *testing.T) {
	tr.gselab(t, "validate", inputs+"/words.yaml")
	tr.gselab(t, "validate", labsFolder+"/starter.yaml")
	// The schema does not list the keys of tune, and the stored campaign has all but this one.
	maximising := filepath.Join(t.TempDir(), "tuned.yaml")
	save(t, maximising, strings.Replace(read(t, inputs, "tuned.yaml"), "minimise:", "maximise:", 1))
	tr.gselab(t, "campaign", maximising, "--dry-run", "-o", t.TempDir())
	// These have every value written out, so validate must give each back.
	for _, file := range []string{labsFolder + "/presets.yaml", filepath.Join(runFolder, results.LabFile)} {
		stored, got := valuesIn(t, file), parse(t, yaml.Unmarshal, tr.gselab(t, "validate", file))
		for path, value := range stored {
			// The first release wrote an automatic setting as zero.
			if got[path] == "auto" && slices.Contains([]any{0, "0B", "0ns", "0bps"}, value) {
				stored[path] = "auto"
			}
		}
		wantAll(t, file, stored, got)
	}
}

func (tr *tree) opensTheRun(t *testing.T) {
	folder, err := results.Read(runFolder)
	testkit.Must(t, err)
	wantRead(t, filepath.Join(runFolder, results.RunFile), folder.Run)
	wantRead(t, filepath.Join(runFolder, results.FabricFile), folder.Fabric)
	for i, scheme := range folder.Schemes {
		dir := filepath.Join(runFolder, folder.Run.Schemes[i])
		wantRead(t, filepath.Join(dir, results.SummaryFile), scheme.Summary)
		wantRead(t, filepath.Join(dir, results.SeriesFile), scheme.Series)
		wantRead(t, filepath.Join(dir, results.TimingFile), scheme.Timing)
		wantFlows(t, dir, scheme.Flows)
		wantHistory(t, dir, &folder.Fabric)
	}

	old, again := copyOf(t, runFolder), copyOf(t, runFolder)
	tr.wantReport(t, old, "circuits")
	tr.gselab(t, "run", filepath.Join(old, results.LabFile), "-o", again, "--force")
	// The figures are the model's, which may have changed. Scripts rely on where they stand.
	wantSameKeys(t, runFolder, again, "*.json", "*/*.csv", "*/"+results.SummaryFile, "*/"+results.SeriesFile, "*/"+results.TimingFile)
	compared := filepath.Join(t.TempDir(), "compared.html")
	tr.gselab(t, "report", old, again, "-o", compared)
	if !strings.Contains(read(t, compared), "circuits") {
		t.Error("the comparison of an old run with a new one lacks a scheme")
	}
}

func (tr *tree) wantReport(t *testing.T, dir, word string) {
	t.Helper()
	tr.gselab(t, "report", dir)
	if !strings.Contains(read(t, dir, results.ReportFile), word) {
		t.Errorf("the report does not say %q", word)
	}
}

func wantFlows(t *testing.T, dir string, flows []results.Flow) {
	var rows []any
	for _, f := range flows {
		row := map[string]any{"flow": strconv.Itoa(f.ID), "group": f.Group, "src": f.Src, "dst": f.Dst, "status": f.Status}
		for column, number := range map[string]float64{
			"size_bytes": float64(f.SizeBytes), "start_ns": f.StartNs, "fct_ns": f.FCTNs, "ideal_ns": f.IdealNs,
		} {
			row[column] = strconv.FormatFloat(number, 'f', -1, 64)
		}
		if f.Status != results.Completed {
			row["fct_ns"] = ""
		}
		rows = append(rows, row)
	}
	file := filepath.Join(dir, results.FlowsFile)
	wantAll(t, file, valuesIn(t, file), valuesOf(t, rows))
}

// wantHistory compares sums, since the reader passes over a counter that it does not know. None is negative.
func wantHistory(t *testing.T, dir string, fabric *results.Fabric) {
	history, err := results.ReadHistory(dir, fabric)
	testkit.Must(t, err)
	var file struct {
		Nodes []struct{ Counters map[string][]int64 }
	}
	testkit.Must(t, json.Unmarshal([]byte(read(t, dir, results.HistoryFile)), &file))
	if stored, got := sum(reflect.ValueOf(file)), sum(reflect.ValueOf(history.Readings)); stored == 0 || got != stored {
		t.Errorf("the counters in %s add up to %d, and those read to %d", dir, stored, got)
	}
}

func sum(v reflect.Value) (total int64) {
	switch v.Kind() {
	case reflect.Int64:
		return v.Int()
	case reflect.Struct:
		for _, field := range v.Fields() {
			total += sum(field)
		}
	case reflect.Array, reflect.Slice, reflect.Map:
		for _, element := range v.Seq2() {
			total += sum(element)
		}
	}
	return total
}

func (tr *tree) opensTheCampaigns(t *testing.T) {
	for name, runs := range campaigns {
		stored, file := filepath.Join(campaignsRoot, name), filepath.Join(inputs, name+".yaml")
		wantTables(t, stored)
		for _, run := range find(t, stored, runs) {
			var result campaign.Result
			testkit.Must(t, json.Unmarshal([]byte(read(t, run)), &result))
			wantRead(t, run, result)
		}

		old, again := copyOf(t, stored), t.TempDir()
		// Runs of two builds must not be mixed, and the refusal must leave the folder as it was.
		output, err := exec.CommandContext(t.Context(), tr.program(t), "campaign", file, "-o", old).CombinedOutput()
		if err == nil || !strings.Contains(string(output), "another build of gselab") {
			t.Errorf("going on with the stored campaign %s gives %v:\n%s", name, err, output)
		}
		execute(t, ".", "diff", "-r", stored, old)
		tr.wantReport(t, old, valuesIn(t, file)[".description"].(string))

		tr.gselab(t, "campaign", file, "-o", again)
		wantSameKeys(t, stored, again, "*.json", "*.csv")
	}
}

func wantTables(t *testing.T, dir string) {
	tables, err := campaign.ReadTables(dir)
	testkit.Must(t, err)
	file := filepath.Join(dir, campaign.TablesFile)
	stored, got := valuesIn(t, file), valuesOf(t, tables)
	// The reader cuts a mean's interval to what the figure can be, which the first release did not.
	for path, value := range stored {
		if strings.HasSuffix(path, ".mean.low") && got[path] == 0.0 && value.(float64) < 0 {
			stored[path] = 0.0
		}
		if strings.HasSuffix(path, ".mean.high") && got[path] == 1.0 && value.(float64) > 1 {
			stored[path] = 1.0
		}
	}
	wantAll(t, file, stored, got)
}
