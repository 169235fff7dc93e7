// Command faststudy measures the error and the speed of fast-forward, on labs that it draws at random.
// It runs each scheme of each lab both ways, as a process on one thread, and prints tables in Markdown.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"gselab/orchestrator/internal/run/accuracy"
	"gselab/orchestrator/internal/run/results"
)

type study struct{ gselab, dir string }

func main() {
	var s study
	flag.StringVar(&s.gselab, "gselab", "bin/gselab", "the program")
	flag.StringVar(&s.dir, "o", "", "keep the labs and results in this folder, and use the exact ones that it has")
	seed := flag.Uint64("seed", 1, "the seed that the labs are drawn from")
	labs := flag.Int("labs", len(kinds), "how many labs")
	flag.Parse()
	if err := s.run(*seed, *labs); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (s study) run(seed uint64, labs int) (err error) {
	if s.dir == "" {
		if s.dir, err = os.MkdirTemp("", "gselab-faststudy-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(s.dir)) }()
	}
	var all [][]accuracy.Scheme
	printHead(os.Stdout)
	for number := range labs {
		name, text := drawLab(seed, number)
		compared, err := s.runLab(filepath.Join(s.dir, fmt.Sprint("seed-", seed), name), text)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		printRow(os.Stdout, name, compared)
		all = append(all, compared)
	}
	return conclude(os.Stdout, all)
}

func (s study) runLab(dir, text string) (compared []accuracy.Scheme, err error) {
	lab := filepath.Join(dir, "lab.yaml")
	if err := cmp.Or(os.MkdirAll(dir, 0o777), os.WriteFile(lab, []byte(text), 0o666)); err != nil {
		return nil, err
	}
	for _, scheme := range schemes {
		exact, groups, err := s.runScheme(lab, scheme, false)
		if err != nil {
			return nil, err
		}
		fast, _, err := s.runScheme(lab, scheme, true)
		if err != nil {
			return nil, err
		}
		compared = append(compared, accuracy.Compare(groups, exact, fast))
	}
	return compared, nil
}

// runScheme gives the run's CPU time for its Seconds.
func (s study) runScheme(lab, scheme string, fast bool) (run accuracy.Run, groups []string, err error) {
	out := filepath.Join(filepath.Dir(lab), scheme+"-"+accuracy.ExactFolder)
	if fast {
		out = filepath.Join(filepath.Dir(lab), scheme+"-"+accuracy.FastFolder)
	}
	seconds, err := os.ReadFile(out + ".seconds")
	if err != nil || fast {
		command := exec.Command(s.gselab, "run", lab, "--scheme", scheme, "-o", out, "--force", "--threads", "1", "--explain", "never",
			"--fast="+strconv.FormatBool(fast))
		if output, err := command.CombinedOutput(); err != nil {
			return run, nil, fmt.Errorf("%v: %w\n%s", command, err, output)
		}
		seconds = fmt.Append(nil, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds())
		if err := os.WriteFile(out+".seconds", seconds, 0o666); err != nil {
			return run, nil, err
		}
	}
	folder, err := results.ReadDigests(out)
	if err != nil {
		return run, nil, err
	}
	run.Summary = &folder.Schemes[0].Summary
	run.Seconds, err = strconv.ParseFloat(string(seconds), 64)
	return run, folder.Run.Groups, err
}
