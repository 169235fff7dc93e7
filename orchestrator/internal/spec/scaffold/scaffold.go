// Package scaffold writes the Go module in which a researcher's mechanism starts.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

//go:embed all:module main.go.tmpl
var templates embed.FS

// program is one of gselab's, as a main of the module calls it.
type program struct{ Command, Import, Call string }

var programs = []program{
	{"gselab", "gselab/orchestrator/command", "command.Main()"},
	{"gselab-containers", "gselab/orchestrator/command/containers", "containers.Main()"},
	{"switchd", "gselab/switchd/daemon", "daemon.Main(nil)"},
	{"trafficd", "gselab/traffic/trafficd", "trafficd.Main()"},
}

// Write makes the module of the mechanism with this name, on the gselab in checkout.
// Dir must be new or empty, and is left so if anything fails.
func Write(name, checkout, dir string) error {
	n, err := namesFor(name)
	if err != nil {
		return err
	}
	files, err := filesFromCheckout(n.Module, checkout)
	if err != nil {
		return err
	}
	if err := addTemplates(files, n); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	switch {
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty; give a new or empty folder", dir)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot use the folder: %w; give a new or empty one", err)
	}
	if err := writeAll(dir, files); err != nil {
		return fmt.Errorf("cannot write the module: %w; give a folder that you can write to", err)
	}
	return nil
}

// addTemplates adds their text to files, which is by path in the module.
func addTemplates(files map[string][]byte, n names) error {
	render := func(to, from string, data any) error {
		var text bytes.Buffer
		err := template.Must(template.ParseFS(templates, from)).Execute(&text, data)
		files[to] = text.Bytes()
		return err
	}
	entries, err := templates.ReadDir("module")
	for _, entry := range entries {
		err = errors.Join(err, render(strings.TrimSuffix(entry.Name(), ".tmpl"), "module/"+entry.Name(), n))
	}
	for _, p := range programs {
		data := struct {
			program
			names
		}{p, n}
		err = errors.Join(err, render("cmd/"+p.Command+"/main.go", "main.go.tmpl", data))
	}
	return err
}

// writeAll takes back what it has written if it cannot write all.
func writeAll(dir string, files map[string][]byte) error {
	for name, data := range files {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o777)
		if err == nil {
			err = os.WriteFile(path, data, 0o666)
		}
		if err != nil {
			for name := range files {
				top, _, _ := strings.Cut(name, "/")
				_ = os.RemoveAll(filepath.Join(dir, top)) // the first error says more
			}
			return err
		}
	}
	return nil
}
