package history

import (
	"encoding/json"
	"io/fs"
	"path"
	"time"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/document"
)

// The files that the workbench adds to a result folder, and those of a sweep's folder.
const (
	entryFile = "workbench.json"
	// SourceFile is the lab as the user wrote it, but that it names the copies of its input files.
	SourceFile = "source.yaml"
	// OriginalFile is there if that made a difference, and names them as the user did.
	OriginalFile = "original.yaml"
	CampaignFile = "campaign.yaml"
	SweepResults = "results"
)

// format is the version of entryFile.
const format = 1

// Entry is what the history says of a run or a sweep.
type Entry struct {
	Format int `json:"format"`
	// ID is the name of its folder, which may have been renamed.
	ID   string    `json:"id,omitempty"`
	Made time.Time `json:"made"`
	// Lab is the lab's name, and Path where its file was, under the workbench's folder.
	Lab  string `json:"lab"`
	Path string `json:"path"`
	// Line says what changed since the run called Base, or what was swept. A sweep's Base, if any, had the same lab.
	Line string `json:"line"`
	Base string `json:"base,omitempty"`
	// Digest is the same for two runs that have the same results.
	Digest string `json:"digest,omitempty"`
	// Explain is the value of --explain that repeats a run.
	Explain string `json:"explain,omitempty"`
	// Approximate is set for the folder of a fast-forwarded run, which was put into the history.
	Approximate bool      `json:"approximate,omitempty"`
	Jobs        []JobTime `json:"jobs,omitempty"`
	// Shortfall says why `gselab run` or `gselab campaign` would have failed, or what a sweep left out.
	Shortfall string `json:"shortfall,omitempty"`
}

// JobTime is a scheme's. Ns is nil unless all its flows completed.
type JobTime struct {
	Scheme string   `json:"scheme"`
	Ns     *float64 `json:"ns"`
}

// Entry describes a run or a sweep. A result folder that the workbench did not make is a run too.
func (f *Folder) Entry(kind Kind, id string) (Entry, error) {
	dir, err := kind.path(id)
	if err != nil {
		return Entry{}, err
	}
	var entry Entry
	data, err := f.Read(path.Join(dir, entryFile), document.MaxSize)
	if err == nil && json.Unmarshal(data, &entry) == nil && entry.Format == format {
		entry.ID = id
		return entry, nil
	}
	proof := results.RunFile
	if kind == Sweeps {
		proof = CampaignFile
	}
	info, err := fs.Stat(f.root.FS(), path.Join(dir, proof))
	if err != nil {
		return Entry{}, kind.missing(id)
	}
	return Entry{
		Format: format, ID: id, Made: info.ModTime(), Lab: id, Path: path.Join(dir, results.LabFile), Line: "no record of what changed",
		Approximate: kind == Runs && f.isApproximate(dir),
	}, nil
}

func (f *Folder) isApproximate(dir string) bool {
	var run results.Run
	data, err := f.Read(path.Join(dir, results.RunFile), document.MaxSize)
	return err == nil && json.Unmarshal(data, &run) == nil && run.Approximate
}
