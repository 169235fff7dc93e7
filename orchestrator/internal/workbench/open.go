package workbench

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"gselab/labs"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/document"
	"gselab/orchestrator/internal/spec/schema"
	"gselab/orchestrator/internal/spec/spelling"
	"gselab/orchestrator/internal/workbench/history"
	"gselab/orchestrator/internal/workbench/worker"
	"gselab/switchd"
)

// choices are what the page offers.
type choices struct {
	Folder  string         `json:"folder"`
	Labs    []choice       `json:"labs"`
	Files   []string       `json:"files"`
	Presets []choice       `json:"presets"`
	Fields  []schema.Field `json:"fields"`
}

type choice struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

func listChoices(folder *history.Folder) choices {
	c := choices{Folder: folder.Path(), Files: folder.LabFiles(), Fields: schema.Fields()}
	for _, l := range labs.List() {
		c.Labs = append(c.Labs, choice{l.Name, l.Description})
	}
	for _, preset := range switchd.Presets() {
		c.Presets = append(c.Presets, choice{preset.Name, preset.Summary})
	}
	return c
}

// origin says where a draft starts from. One field is set.
type origin struct {
	BuiltIn string `json:"builtIn"`
	// File is a path under the folder, or with Content the name of a file that the browser has read.
	File    string     `json:"file"`
	Content *[]byte    `json:"content"`
	Entry   *entryName `json:"entry"`
}

func (o origin) open(folder *history.Folder) (worker.Draft, error) {
	name, data, err := o.read(folder)
	if err != nil {
		return worker.Draft{}, err
	}
	lines, err := document.Lines(data)
	return worker.Draft{Path: name, Text: strings.Join(lines, "\n")}, err
}

func (o origin) read(folder *history.Folder) (name string, data []byte, err error) {
	switch {
	case o.Entry != nil:
		return readSource(folder, *o.Entry)
	case o.Content != nil:
		return path.Base(o.File), *o.Content, nil
	case o.File != "" && !history.IsYAML(o.File):
		return "", nil, fmt.Errorf("%s is no lab file; give one whose name ends in .yaml", spelling.Quote(o.File))
	case o.File != "":
		data, err = folder.Read(o.File, document.MaxSize)
		return path.Clean(o.File), data, err
	}
	if data, err = fs.ReadFile(labs.FS, o.BuiltIn+".yaml"); err != nil {
		return "", nil, spelling.Unknown("built-in lab", o.BuiltIn, labs.Names())
	}
	return o.BuiltIn + ".yaml", data, nil
}

// readSource gives an entry's lab its first name again, since a lab without a title takes its file's.
func readSource(folder *history.Folder, e entryName) (name string, data []byte, err error) {
	entry, err := folder.Entry(e.Kind, e.ID)
	if err != nil {
		return "", nil, err
	}
	dir := path.Join(string(e.Kind), e.ID)
	if data, err = folder.Read(path.Join(dir, history.SourceFile), document.MaxSize); err != nil {
		data, err = folder.Read(path.Join(dir, results.LabFile), document.MaxSize)
	}
	return path.Join(dir, path.Base(entry.File)), data, err
}
