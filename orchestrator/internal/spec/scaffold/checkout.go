package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

const (
	ownModule = "gselab"
	// profile is what the compiler optimises gselab by.
	profile = "cmd/gselab/default.pgo"
)

// filesFromCheckout returns the files that tie a module to a checkout. It requires the very
// versions that the checkout does, so that it builds with whatever that has downloaded.
func filesFromCheckout(module, checkout string) (map[string][]byte, error) {
	root, err := filepath.Abs(checkout)
	if err != nil {
		return nil, err
	}
	own, modErr := os.ReadFile(filepath.Join(root, "go.mod"))
	sums, sumErr := os.ReadFile(filepath.Join(root, "go.sum"))
	if errors.Join(modErr, sumErr) != nil || modfile.ModulePath(own) != ownModule {
		return nil, fmt.Errorf("%s is not a checkout of gselab; give --source the folder that has gselab's go.mod and go.sum", checkout)
	}
	if _, err := os.Stat(filepath.Join(root, "switchd", "mechanism")); err != nil {
		return nil, fmt.Errorf("the gselab in %s is too old to take mechanisms; update it, or give --source a newer checkout", checkout)
	}
	goMod, err := dependentOn(root, own, module)
	if err != nil {
		return nil, fmt.Errorf("cannot use the checkout's go.mod: %w; restore it", err)
	}
	files := map[string][]byte{"go.mod": goMod, "go.sum": sums}
	if data, err := os.ReadFile(filepath.Join(root, "orchestrator", profile)); err == nil {
		files[profile] = data
	}
	return files, nil
}

// dependentOn turns a checkout's go.mod into that of a module which requires it.
func dependentOn(root string, own []byte, module string) ([]byte, error) {
	parsed, err := modfile.Parse("go.mod", own, nil)
	if err != nil {
		return nil, err
	}
	f := new(modfile.File)
	err = errors.Join(f.AddModuleStmt(module), f.AddReplace(ownModule, "", root, ""))
	if parsed.Go != nil {
		err = errors.Join(err, f.AddGoStmt(parsed.Go.Version))
	}
	f.AddNewRequire(ownModule, "v0.0.0", false)
	for _, r := range parsed.Require {
		f.AddNewRequire(r.Mod.Path, r.Mod.Version, true)
	}
	return modfile.Format(f.Syntax), err
}
