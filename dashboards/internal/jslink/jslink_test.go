package jslink

import (
	"fmt"
	"strings"
	"testing"
)

type modules map[string]string

func (m modules) read(name string) (string, error) {
	source, found := m[name]
	if !found {
		return "", fmt.Errorf("there is no %s", name)
	}
	return source, nil
}

func TestEachModuleComesOnceAndAfterItsImports(t *testing.T) {
	got, err := Link("main.js", modules{
		"main.js":   "import { B } from './b.js';\nrun(one);\nimport { one, run } from './a.js';",
		"b.js":      "import { one } from './a.js';\nexport class B {}",
		"a.js":      "const hidden = 1;\nexport const one = hidden;\nexport async function run() {}",
		"unused.js": "never();",
	}.read)
	const want = `const module$a = (() => {
const hidden = 1;
const one = hidden;
async function run() {}

return { one, run };
})();
const module$b = (() => {
const { one } = module$a;
class B {}

return { B };
})();
const module$main = (() => {
const { B } = module$b;
const { one, run } = module$a;
run(one);

return {  };
})();
`
	if err != nil || got != want {
		t.Errorf("got %v:\n%s", err, got)
	}
}

func TestWhatCannotBeLinkedIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		"import { a } from './absent.js';":   "main.js:1: there is no absent.js",
		"\nimport { hidden } from './a.js';": "main.js:2: a.js does not export hidden",
		"import { b } from './back.js';":     "main.js -> back.js -> main.js are a cycle",
		"import { a as b } from './a.js';":   "cannot link",
		"import * as all from './a.js';":     "cannot link",
		"import { a } from '../a.js';":       "cannot link",
		"export let changing = 1;":           "cannot link",
		"import{a}from'./a.js';":             "cannot link",
		"  export const b = 1;":              "cannot link",
		"const later = 1;\nexport{later};":   "cannot link",
		"f(`\nexport const b = 1;\n`);":      "inside a template literal",
		"export default 1;":                  "cannot link",
	} {
		_, err := Link("main.js", modules{
			"main.js": source,
			"a.js":    "export const a = 1;\nconst hidden = 2;",
			"back.js": "import { c } from './main.js';\nexport const b = 1;",
		}.read)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func FuzzNoImportIsLeft(f *testing.F) {
	f.Add("import { a } from './a.js';\nexport function b() {}", "export const a = 1;")
	f.Add("import { a } from './a.js';", "import { b } from './main.js';")
	f.Fuzz(func(t *testing.T, entry, imported string) {
		script, _ := Link("main.js", modules{"main.js": entry, "a.js": imported}.read)
		if strings.Contains(script, "\nimport ") || strings.Contains(script, "\nexport ") {
			t.Errorf("the script is still a module:\n%s", script)
		}
	})
}
