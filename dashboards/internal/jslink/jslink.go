// Package jslink joins ES modules into one script, in which each keeps a scope of its own.
//
// A page of one file cannot fetch its modules, and an import map of data: URLs
// would need a Content-Security-Policy that allows every data: script, or else
// a browser that checks the integrity of mapped modules.
//
// Link does not parse JavaScript. It knows these forms, each at the start of a
// line, and refuses any other line whose first word is import or export. It also
// refuses these after an odd number of backticks, where they may be a string's text.
//
//	import { a, b } from './name.js';
//	export function a
//	export class A
//	export const a
//
// No exported name is assigned to again and no cycle is allowed, so copying a
// module's exports once it has run means the same as importing them.
package jslink

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Link returns the module entry, after all that it imports. read gives a module's source by its file name.
func Link(entry string, read func(name string) (string, error)) (string, error) {
	l := linker{
		read:       read,
		keyword:    regexp.MustCompile(`^\s*(?:import|export)(?:[\s{*('"]|$)`),
		importLine: regexp.MustCompile(`^import \{ (\w+(?:, \w+)*) \} from '\./(\w+\.js)';$`),
		exportLine: regexp.MustCompile(`^export (?:function|async function|class|const) (\w+)[ (]`),
		exports:    map[string][]string{},
	}
	if err := l.add(entry); err != nil {
		return "", err
	}
	return strings.Join(l.parts, ""), nil
}

type linker struct {
	read                            func(name string) (string, error)
	keyword, importLine, exportLine *regexp.Regexp

	// parts are those of the script, in order.
	parts []string
	// exports has an entry for each module in it.
	exports map[string][]string
	// importers is the chain of imports that is being followed.
	importers []string
}

// add appends a module to the script, unless it is there.
func (l *linker) add(name string) error {
	if _, added := l.exports[name]; added {
		return nil
	}
	if first := slices.Index(l.importers, name); first >= 0 {
		cycle := strings.Join(l.importers[first:], " -> ")
		return fmt.Errorf("the imports %s -> %s are a cycle; move what they share to a module of its own", cycle, name)
	}
	source, err := l.read(name)
	if err != nil {
		return err
	}
	l.importers = append(l.importers, name)
	body, exports, err := l.rewrite(name, source)
	if err != nil {
		return err
	}
	l.importers = l.importers[:len(l.importers)-1]
	l.exports[name] = exports
	l.parts = append(l.parts, "const ", variable(name), " = (() => {\n", body, "\nreturn { ", strings.Join(exports, ", "), " };\n})();\n")
	return nil
}

// rewrite turns a module into the body of a function, and adds the modules that it imports.
func (l *linker) rewrite(name, source string) (body string, exports []string, err error) {
	// As in a browser, imports are bound before any of the module runs.
	var bindings, rest strings.Builder
	rest.Grow(len(source) + 1)
	for i, line := range strings.Split(source, "\n") {
		if !l.keyword.MatchString(line) {
			rest.WriteString(line)
			rest.WriteByte('\n')
		} else if strings.Count(rest.String(), "`")%2 == 1 {
			return "", nil, fmt.Errorf("%s:%d: %q may be inside a template literal; pair the backticks before it", name, i+1, line)
		} else if match := l.exportLine.FindStringSubmatch(line); match != nil {
			exports = append(exports, match[1])
			rest.WriteString(strings.TrimPrefix(line, "export ") + "\n")
		} else {
			binding, err := l.bind(line)
			if err != nil {
				return "", nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
			}
			bindings.WriteString(binding)
		}
	}
	return bindings.String() + rest.String(), exports, nil
}

// bind returns the declaration that stands for an import.
func (l *linker) bind(line string) (string, error) {
	match := l.importLine.FindStringSubmatch(line)
	if match == nil {
		return "", fmt.Errorf("cannot link %q; write import { a, b } from './name.js'; or export a function, class or const", line)
	}
	names, from := match[1], match[2]
	if err := l.add(from); err != nil {
		return "", err
	}
	for name := range strings.SplitSeq(names, ", ") {
		if !slices.Contains(l.exports[from], name) {
			return "", fmt.Errorf("%s does not export %s", from, name)
		}
	}
	return fmt.Sprintf("const { %s } = %s;\n", names, variable(from)), nil
}

// variable names the object that holds a module's exports.
func variable(name string) string { return "module$" + strings.TrimSuffix(name, ".js") }
