package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/view"
)

// withReleasedFolders gives a user the folders run and campaign, as the first release wrote them.
func withReleasedFolders(t testing.TB) *user {
	from, err := filepath.Abs(filepath.Join("testdata", "released"))
	must(t, err)
	u := newUser(t)
	must(t, os.CopyFS(".", os.DirFS(from)))
	return u
}

func (u *user) finds(patterns ...string) (files []string) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern)
		if len(found) == 0 {
			u.Fatalf("there is no %s", pattern)
		}
		files = append(files, found...)
	}
	return files
}

// reportsWith rebuilds the report of a file's folder while the file holds text. An error must name the file.
func (u *user) reportsWith(file, text, change string) (refused bool) {
	u.Helper()
	defer u.saves(file, read(u, file))
	u.saves(file, text)
	folder, _, _ := strings.Cut(file, "/")
	err := view.RebuildReport(folder)
	if err != nil && !strings.Contains(err.Error(), filepath.Base(file)) {
		u.Errorf("%s, %s: the error names another file: %v", file, change, err)
	}
	return err != nil
}

// eachValue visits the values within a JSON value, which set replaces. Of many that are alike, it takes the first.
func eachValue(path string, value any, set func(any), visit func(path string, value any, set func(any))) {
	visit(path, value, set)
	set(value)
	switch inner := value.(type) {
	case []any:
		for i := range inner[:min(len(inner), 2)] {
			eachValue(fmt.Sprint(path, ".", i), inner[i], func(v any) { inner[i] = v }, visit)
		}
	case map[string]any:
		keys := slices.Sorted(maps.Keys(inner))
		if strings.HasSuffix(path, ".figures") {
			keys = []string{"drops", "job_time_ns"}
		} else if strings.HasSuffix(path, ".counters") {
			keys = keys[:1]
		}
		for _, key := range keys {
			eachValue(path+"."+key, inner[key], func(v any) { inner[key] = v }, visit)
		}
	}
}

func TestFoldersOfTheFirstReleaseOpen(t *testing.T) {
	u := withReleasedFolders(t)
	if !regexp.MustCompile(`"job_time_ns":{[^}]*"low":-`).MatchString(read(t, "campaign", "campaign.json")) {
		t.Fatal("the stored campaign should have an interval of negative time")
	}
	u.types("report run campaign", statusDone)
	if page := read(t, "campaign", "report.html"); !strings.Contains(page, "0\u00a0ns to ") {
		t.Error("the page does not cut that interval at zero")
	}
	for _, file := range u.finds("run/roce/p*.csv", "run/roce/counters.json", "campaign/*.csv", "campaign/junit.xml") {
		must(t, os.Remove(file))
	}
	u.types("report run campaign", statusDone)
}

func TestANullAnywhereIsRefusedByName(t *testing.T) {
	u := withReleasedFolders(t)
	// A live lab writes the first, and nothing in the folder contradicts the others.
	mayBeNull := regexp.MustCompile(`^\.files$|^\.groups\.lost\.jain_index$`)
	for _, file := range u.finds("*/*.json", "run/*/*.json") {
		var root any
		must(t, json.Unmarshal([]byte(read(t, file)), &root))
		eachValue("", root, func(v any) { root = v }, func(path string, was any, set func(any)) {
			for _, value := range []any{nil, -1, []any{}} {
				set(value)
				text, err := json.Marshal(root)
				must(t, err)
				refused := u.reportsWith(file, string(text), fmt.Sprint(path, " = ", value))
				if !refused && value == nil && was != nil && !mayBeNull.MatchString(path) {
					t.Errorf("%s may have a null at %s", file, path)
				}
			}
		})
	}
}

func TestAFileThatIsCutOffIsRefusedByName(t *testing.T) {
	u := withReleasedFolders(t)
	for _, file := range u.finds("*/*.json", "run/roce/*", "campaign/*.csv", "campaign/*.xml") {
		whole := strings.TrimSpace(read(t, file))
		lines := slices.Collect(strings.Lines(whole))
		for _, kept := range []int{0, 1, len(lines) / 2, len(lines) - 1} {
			if kept < len(lines) && !u.reportsWith(file, strings.Join(lines[:kept], ""), "cut off") {
				t.Errorf("%s may end after %d of its %d lines", file, kept, len(lines))
			}
		}
		if !u.reportsWith(file, whole[:len(whole)/2], "halved") {
			t.Errorf("%s may be cut in half", file)
		}
		if u.reportsWith(file, "\ufeff"+strings.ReplaceAll(whole, "\n", "\r\n")+"\r\n\r\n", "saved on Windows") {
			t.Errorf("%s is refused once an editor has saved it", file)
		}
	}
}

func FuzzReport(f *testing.F) {
	files := []string{"campaign/campaign.json", "run/run.json", "run/fabric.json", "run/roce/summary.json", "run/roce/series.json"}
	originals := os.DirFS(filepath.Join("testdata", "released"))
	for i := range files {
		f.Add(uint8(i), uint16(100*i), uint8(i), []byte("0"))
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint16, length uint8, patch []byte) {
		dir, file := t.TempDir(), files[int(which)%len(files)]
		must(t, os.CopyFS(dir, originals))
		text := []byte(read(t, dir, file))
		from := int(at) % len(text)
		text = bytes.Join([][]byte{text[:from], patch, text[min(from+int(length), len(text)):]}, nil)
		must(t, os.WriteFile(filepath.Join(dir, file), text, 0o666))
		folder, _, _ := strings.Cut(file, "/")
		if err := view.RebuildReport(filepath.Join(dir, folder)); err != nil && !strings.Contains(err.Error(), filepath.Base(file)) {
			t.Errorf("the error does not name %s: %v", file, err)
		}
	})
}
