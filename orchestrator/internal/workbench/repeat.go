package workbench

import (
	"errors"
	"path"
	"path/filepath"

	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/workbench/history"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
)

// repetition is all that a view can be made again from.
type repetition struct {
	Command string     `json:"command"`
	Files   []textFile `json:"files"`
}

type textFile struct {
	// Path is relative to the workbench's folder.
	Path string `json:"path"`
	Text string `json:"text"`
}

// commands writes command lines that work from any folder.
type commands struct {
	// program is what a user types for gselab, and dir the workbench's folder.
	program, dir string
}

func (c commands) repeat(folder *history.Folder, names []entryName) (*repetition, error) {
	if len(names) != 1 && len(names) != 2 {
		return nil, errors.New("name one run or sweep, or two runs")
	}
	var r repetition
	var dirs []string
	for _, name := range names {
		entry, err := folder.Entry(name.Kind, name.ID)
		if err != nil {
			return nil, err
		}
		dir := path.Join(string(name.Kind), name.ID)
		dirs = append(dirs, filepath.Join(c.dir, dir))
		command, files := c.ofEntry(name.Kind, entry, filepath.Join(c.dir, dir))
		r.Command = spelling.Command(command...)
		for _, file := range files {
			text, err := folder.Read(path.Join(dir, file), document.MaxSize)
			if err != nil {
				return nil, err
			}
			r.Files = append(r.Files, textFile{path.Join(dir, file), string(text)})
		}
	}
	if len(dirs) == 2 {
		r.Command = spelling.Command(c.program, "compare", dirs[0], dirs[1])
	}
	return &r, nil
}

// ofEntry returns the command that repeats the entry in dir, and the files there that it reads.
func (c commands) ofEntry(kind history.Kind, entry history.Entry, dir string) (command, files []string) {
	if kind == history.Sweeps {
		command = []string{c.program, "campaign", filepath.Join(dir, history.CampaignFile), "-o", "results/sweep-" + entry.ID}
		return command, []string{history.CampaignFile, history.SourceFile}
	}
	command = []string{c.program, "run", filepath.Join(dir, results.LabFile)}
	if entry.Approximate {
		command = append(command, "--fast")
	}
	if entry.Explain != "" && entry.Explain != comparison.ExplainAuto {
		command = append(command, "--explain", entry.Explain)
	}
	return command, []string{results.LabFile}
}
