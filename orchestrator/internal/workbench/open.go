package workbench

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"gselab/labs"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/schema"
	"gselab/orchestrator/internal/workbench/history"
	"gselab/orchestrator/internal/workbench/worker"
	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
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

func (a *api) open(ctx context.Context, o origin) (worker.Draft, error) {
	switch {
	case o.Entry != nil:
		return a.reopen(ctx, *o.Entry)
	case o.Content != nil:
		return draftOf(path.Base(o.File), *o.Content)
	case o.File != "" && !history.IsYAML(o.File):
		return worker.Draft{}, fmt.Errorf("%s is no lab file; give one whose name ends in .yaml", spelling.Quote(o.File))
	case o.File != "":
		return a.readDraft(o.File, path.Clean(o.File))
	}
	data, err := fs.ReadFile(labs.FS, o.BuiltIn+".yaml")
	if err != nil {
		return worker.Draft{}, spelling.Unknown("built-in lab", o.BuiltIn, labs.Names())
	}
	return draftOf(o.BuiltIn+".yaml", data)
}

// reopen returns an entry's lab where it first was, unless the files that it names there have changed.
func (a *api) reopen(ctx context.Context, e entryName) (worker.Draft, error) {
	entry, err := a.folder.Entry(e.Kind, e.ID)
	if err != nil {
		return worker.Draft{}, err
	}
	dir, place := path.Join(string(e.Kind), e.ID), entry.Path
	if original, err := a.readDraft(path.Join(dir, history.OriginalFile), place); err == nil {
		if reply, err := a.check(ctx, checkRequest{Draft: original}); err == nil && reply.Lab != nil && reply.Lab.Digest == entry.Digest {
			return original, nil
		}
		// The name stays, since a lab without a title takes its file's.
		place = path.Join(dir, path.Base(place))
	}
	if source, err := a.readDraft(path.Join(dir, history.SourceFile), place); err == nil {
		return source, nil
	}
	return a.readDraft(path.Join(dir, results.LabFile), path.Join(dir, results.LabFile))
}

// readDraft reads a file as if it were at another place.
func (a *api) readDraft(file, place string) (worker.Draft, error) {
	data, err := a.folder.Read(file, document.MaxSize)
	if err != nil {
		return worker.Draft{}, err
	}
	return draftOf(place, data)
}

func draftOf(place string, data []byte) (worker.Draft, error) {
	lines, err := document.Lines(data)
	return worker.Draft{Path: place, Text: strings.Join(lines, "\n")}, err
}
