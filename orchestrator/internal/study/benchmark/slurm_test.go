package benchmark

import (
	"context"
	"io"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/study"
)

// TestMain stands in for gselab when a task starts the program that submitted it.
func TestMain(m *testing.M) {
	if args := os.Args; len(args) != 6 || args[1] != SlurmTask {
		m.Run()
	} else if err := RunSlurmTask(context.Background(), virtual.Engine{}, args[3], args[4], args[5], os.Stderr); err != nil {
		log.Fatal(err)
	}
}

// sbatch has run every task by the time it returns.
const sbatch = `
for word; do case $word in --array=0-*) last=${word#--array=0-}; last=${last%%%*} ;; esac; done
task=0
while [ $task -le $last ]; do SLURM_ARRAY_TASK_ID=$task sh "$word" >/dev/null 2>&1; task=$((task + 1)); done
echo 7`

func TestSlurmsTasksRunTheProbesToo(t *testing.T) {
	bin := t.TempDir()
	for name, script := range map[string]string{"sbatch": sbatch, "squeue": "", "scancel": "", "scontrol": ""} {
		must(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	o := Options{Tests: []string{"11.2"}, Seeds: 1, Scale: small}
	machine := Machine{Slurm: &study.Slurm{Tasks: 2}, Messages: io.Discard, Progress: quiet{}}
	got, err := prepare(t, o, "demo", []string{"gse"}).Run(t.Context(), machine)
	must(t, err)
	if want := finish(t, prepare(t, o, "demo", []string{"gse"})); !reflect.DeepEqual(got, want) {
		t.Errorf("through Slurm the table is\n%v\nwant\n%v", got.Tests[0].Tables[0], want.Tests[0].Tables[0])
	}
}
