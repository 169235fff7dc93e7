package slurm_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/study/slurm"
)

// runTasks is an sbatch that has run every task by the time it returns.
const runTasks = `
for word; do case $word in --array=0-*) last=${word#--array=0-}; last=${last%%%*} ;; esac; done
task=0
while [ $task -le $last ]; do SLURM_ARRAY_TASK_ID=$task sh "$word" >/dev/null 2>&1; task=$((task + 1)); done
echo 7`

// hideResults imitates an NFS client that remembers "not found": the runs of this job cannot be seen.
const hideResults = `
find . -path '*/store/*.*.*.json' -newer "$word" -exec mv {} {}.hidden \;`

// mockSlurm puts scripts in the place of Slurm's commands, and moves to a folder with the campaign.
func mockSlurm(t *testing.T, campaign, sbatch, squeue string) {
	bin := t.TempDir()
	for name, script := range map[string]string{"sbatch": sbatch, "squeue": squeue, "scancel": `echo "$1" >cancelled`, "scontrol": ""} {
		must(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Chdir(t.TempDir())
	must(t, os.WriteFile(awkward+".yaml", []byte(campaign), 0o666))
}

func wantAll(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("no %q in:\n%s", part, output)
		}
	}
}

func TestResultsThatShowLateAreWaitedFor(t *testing.T) {
	const showLater = `(sleep 0.5; find . -name '*.hidden' -exec sh -c 'mv "$0" "${0%.hidden}"' {} \;) >/dev/null 2>&1 &`
	for table, tuning := range map[string]string{"summary.csv": "", "trials.csv": "tune: {trials: 2, minimise: job_time_ns}"} {
		t.Run(table, func(t *testing.T) {
			mockSlurm(t, sweep+tuning, runTasks+hideResults, showLater)
			gselab(t, 0, "-o", awkward, "--slurm", "--tasks=2")
			sameAsLocal(t, "runs.csv", table)
		})
	}
}

func TestTasksMakeRepeatedSearchesAndTheirComparisonElsewhere(t *testing.T) {
	mockSlurm(t, sweep+"tune: {trials: 2, seeds: 1, final_seeds: 1, minimise: job_time_ns, shared: true, searches: 2}", runTasks, "")
	gselab(t, 0, "-o", awkward, "--slurm", "--tasks=1")
	sameAsLocal(t, "trials.csv", "runs.csv", "searches.csv")

	must(t, os.Rename(awkward, "tuned"))
	must(t, os.RemoveAll("local"))
	must(t, os.WriteFile(awkward+".yaml", []byte(sweep+"tune: {from: tuned}"), 0o666))
	gselab(t, 0, "-o", awkward, "--slurm", "--tasks=1")
	sameAsLocal(t, "runs.csv", "searches.csv")
}

func TestTasksKeepTheModeOfTheirCampaign(t *testing.T) {
	mockSlurm(t, sweep, runTasks, "")
	gselab(t, 0, "-o", awkward, "--slurm", "--tasks=1", "--fast")
	tables, err := os.ReadFile(filepath.Join(awkward, "campaign.json"))
	must(t, err)
	wantAll(t, string(tables), `"approximate":true`, "skipped_bytes_share")
}

func TestResultsThatNeverShowAreNotScored(t *testing.T) {
	slurm.ShortenVisibilityTimeout(t)
	mockSlurm(t, sweep+"tune: {trials: 2, minimise: job_time_ns}", runTasks+hideResults, "")
	wantAll(t, gselab(t, 1, "-o", awkward, "--slurm", "--tasks=1"), "Waiting for the file system", "cannot be seen")
	if _, err := os.Stat(filepath.Join(awkward, "trials.csv")); err == nil {
		t.Error("the trials were scored")
	}
}

func TestASubmitLimitIsMetWithFewerTasks(t *testing.T) {
	const limit = `case "$*" in *"--array=0-"[0-2]" "*) ;; *) echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1 ;; esac`
	mockSlurm(t, sweep, limit+runTasks, "")
	wantAll(t, gselab(t, 1, "-o", awkward, "--slurm"), "each of the 8 tasks", "--tasks")
	wantAll(t, gselab(t, 0, "-o", awkward, "--slurm", "--tasks=3"), "has 3 tasks")
	sameAsLocal(t, "runs.csv")
	wantAll(t, gselab(t, 2, "--slurm", "--tasks=0"), "give 1 to 1000")
	wantAll(t, gselab(t, 2, "--tasks=3"), "add --slurm")
}

func TestTheReasonForPendingIsShownOnce(t *testing.T) {
	for entry, status := range map[string]int{
		"PENDING|main|Priority":                      0,
		"PENDING|main|QOSMaxJobsPerUserLimit":        0,
		"PENDING|short,long|PartitionTimeLimit":      0,
		"PENDING|main|QOSMaxWallDurationPerJobLimit": 1,
		"PENDING|main|AssocMaxCpuPerJobLimit":        1,
	} {
		t.Run(entry, func(t *testing.T) {
			mockSlurm(t, sweep, runTasks, "echo >>looks; [ $(wc -l <looks) -gt 2 ] || echo '"+entry+"'")
			output := gselab(t, status, "-o", awkward, "--slurm", "--tasks=1")
			reason := strings.Split(entry, "|")[2]
			_, notCancelled := os.Stat("cancelled")
			if strings.Count(output, reason+"\n")+strings.Count(output, reason+")") != 1 || (notCancelled == nil) != (status == 1) {
				t.Errorf("cancelled: %v, after:\n%s", notCancelled == nil, output)
			}
		})
	}
}
