package document

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// longestSearched bounds the time that finding a syntax error's line takes.
const longestSearched = 128 << 10

var parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// explainSyntax turns the YAML parser's error into a line, a cause and a remedy.
func explainSyntax(err error, text string) (line int, message string) {
	parts := parserMessage.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1])
	if exact, ok := firstLineWith(err, text); ok {
		line = exact
	}
	cause, remedy := parts[2], "check the indentation, brackets and quotes, and that a space follows each colon"
	switch {
	case strings.Contains(cause, "unknown anchor"):
		remedy = "define it above with &, or put the value in quotes"
	case strings.Contains(cause, "max depth"):
		remedy = fmt.Sprintf("nest values at most %d deep", maxDepth)
	}
	return max(line, 1), fmt.Sprintf("not valid YAML: %.200s; %s", cause, remedy)
}

// firstLineWith finds the shortest start of text that has the same error. The
// parser's own line is often that of the enclosing block, far above the mistake.
func firstLineWith(err error, text string) (line int, ok bool) {
	if len(text) > longestSearched {
		return 0, false
	}
	lines := strings.SplitAfter(text, "\n")
	index := sort.Search(len(lines), func(last int) bool {
		again := yaml.Unmarshal([]byte(strings.Join(lines[:last+1], "")), &yaml.Node{})
		return again != nil && again.Error() == err.Error()
	})
	return index + 1, index < len(lines)
}
