// Package spelling matches what people type to the words that a file allows.
package spelling

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	longestWord = 80
	mostListed  = 24
)

var separators = strings.NewReplacer("-", "_", " ", "_")

// Fold gives one form to words that differ only in letter case, or in whether
// a hyphen, an underscore or a space joins their parts.
func Fold(word string) string {
	return separators.Replace(strings.ToLower(strings.TrimSpace(word)))
}

// Match returns the choice that word is, once both are folded.
func Match(word string, choices []string) (string, bool) {
	folded := Fold(word)
	for _, choice := range choices {
		if Fold(choice) == folded {
			return choice, true
		}
	}
	return "", false
}

// Nearest returns the choice that word is likely a slip for, or "".
func Nearest(word string, choices []string) string {
	if word == "" || len(word) > longestWord {
		return ""
	}
	word = Fold(word)
	nearest, least := "", math.MaxInt
	for _, choice := range choices {
		folded := Fold(choice)
		if edits := countEdits(word, folded); edits < least && edits <= mostEdits(word, folded) {
			nearest, least = choice, edits
		}
	}
	return nearest
}

// countEdits counts letters that are added, left out or changed. Two neighbours that swapped places count once.
func countEdits(word, choice string) int {
	edits := levenshtein.ComputeDistance(word, choice)
	i := commonPrefix(word, choice)
	if i+1 < min(len(word), len(choice)) && word[i] == choice[i+1] && word[i+1] == choice[i] {
		return min(edits, 1+levenshtein.ComputeDistance(word[i+2:], choice[i+2:]))
	}
	return edits
}

// mostEdits is how far a slip may be from what was meant. Words that are short, or begin
// differently, are soon another word altogether, as nvlink is beside link.
func mostEdits(word, choice string) int {
	shorter, shared := min(len(word), len(choice)), commonPrefix(word, choice)
	switch {
	case shorter >= 12 && shared >= 2:
		return 3
	case shorter >= 5 && shared >= 2:
		return 2
	case max(len(word), len(choice)) > 2, shared > 0:
		return 1
	}
	return 0
}

func commonPrefix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// Unknown says that word is no valid kind of thing, and what to write instead.
func Unknown(kind, word string, choices []string) error {
	cause := fmt.Sprintf("unknown %s %s", kind, Quote(word))
	if nearest := Nearest(word, choices); nearest != "" {
		return fmt.Errorf("%s; did you mean %q?", cause, nearest)
	}
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.HasSuffix(choice, "."+word) }); i >= 0 {
		return fmt.Errorf("%s; say whose it is, as in %q", cause, choices[i])
	}
	if len(choices) == 0 {
		return fmt.Errorf("%s; there is none to choose from", cause)
	}
	return fmt.Errorf("%s; use one of %s", cause, List(choices))
}

// List joins words with commas, and leaves out the middle of a long list.
func List(words []string) string {
	if len(words) > mostListed {
		return strings.Join(words[:mostListed-1], ", ") + " ... " + words[len(words)-1]
	}
	return strings.Join(words, ", ")
}

// Quote quotes a user's text for a message, cut short if it is long.
func Quote(text string) string {
	if len(text) > longestWord {
		return fmt.Sprintf("%.*q...", longestWord, text)
	}
	return fmt.Sprintf("%q", text)
}

// Command writes a command for a user to copy, with quotes only round the words that need them.
func Command(words ...string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = ForShell(word)
		}
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w./,:+-]+$`)

// ForShell writes words so that a POSIX shell takes each as it is.
func ForShell(words ...string) string {
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return strings.Join(quoted, " ")
}
