package released

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"

	"gselab/orchestrator/internal/tools/testkit"
)

// moduleOf has each package, and beside it the internal types that it publishes by aliases.
// Of a type that another package declares, apidiff compares only the name.
func moduleOf(api []*types.Package) *apidiff.Module {
	m := &apidiff.Module{Path: module}
	for _, p := range api {
		m.Packages = append(m.Packages, p, aliasedBy(p))
	}
	return m
}

// aliasedBy returns a package that declares those types as its own.
func aliasedBy(p *types.Package) *types.Package {
	aliased := types.NewPackage(p.Path()+"/aliased", p.Name())
	for _, name := range p.Scope().Names() {
		alias, isAlias := p.Scope().Lookup(name).Type().(*types.Alias)
		if !isAlias || alias.Obj().Name() != name {
			continue
		}
		if target, named := types.Unalias(alias).(*types.Named); named && isInternal(target.Obj().Pkg().Path()) {
			own := types.NewTypeName(token.NoPos, aliased, name, nil)
			types.NewNamed(own, target.Underlying(), slices.Collect(target.Methods()))
			aliased.Scope().Insert(own)
		}
	}
	return aliased
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

func findsAChangeBehindAnAlias(t *testing.T) {
	const port = "type Port struct{ Up bool }; func (*Port) Queued() int { return 0 }; type Arbiter interface{ Next() }"
	for _, c := range []struct{ old, changed, want string }{
		{"Up bool", "Up, Busy bool", ""},
		{"Up bool", "up bool", "Up: removed"},
		{"Queued() int", "Queued(int) int", "Queued: changed"},
		{"Next()", "Next(); Reset()", "Reset: added"},
	} {
		changes := incompatible(publishing(t, port), publishing(t, strings.Replace(port, c.old, c.changed, 1)))
		if got := strings.Join(changes, "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("with %s, the incompatible changes are %q", c.changed, changes)
		}
	}
}

// publishing returns an API that has an alias for each of the types in an internal package's declarations.
func publishing(t *testing.T, declarations string) []*types.Package {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", "package inner; "+declarations, 0)
	testkit.Must(t, err)
	inner, err := new(types.Config).Check(module+"/internal/inner", files, []*ast.File{file}, nil)
	testkit.Must(t, err)
	public := types.NewPackage(module+"/public", "public")
	for _, name := range inner.Scope().Names() {
		alias := types.NewAlias(types.NewTypeName(token.NoPos, public, name, nil), inner.Scope().Lookup(name).Type())
		public.Scope().Insert(alias.Obj())
	}
	return []*types.Package{public}
}
