package page

import (
	"slices"
	"strings"

	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/traffic"
)

// checkEntry refuses an entry that names a file, before anything opens that. The lab's owner may be root,
// and an error would quote the file. It takes each key only in its own spelling, which leaves one way to name a file.
func checkEntry(list string, words []string) error {
	if len(words) == 0 {
		return input.Errorf("give the entry's keys, as words of the form KEY=VALUE")
	}
	var keys []string
	for _, key := range lab.EntryKeys(list) {
		keys = append(keys, key.Path)
	}
	for _, word := range words {
		key, _, paired := strings.Cut(word, "=")
		switch {
		case !paired:
			return input.Errorf("%s: write KEY=VALUE, such as size=1MB or link=leaf0-spine0", spelling.Quote(word))
		case !slices.Contains(keys, key):
			return input.Bad(spelling.Unknown("key", key, keys))
		case list == lab.TrafficList && namesFile(word):
			return input.Errorf("%s: the page cannot name a file of this machine; use `gselab traffic`%s", key, instead(key))
		}
	}
	return nil
}

// namesFile reads a word as the lab would. The lab opens nothing for a word that cannot be read.
func namesFile(word string) bool {
	root, err := document.Parse("entry", []byte("{}"))
	if err != nil {
		return true
	}
	var workload traffic.Workload
	root.Set(word)
	root.Overlay(&workload)
	return len(workload.Files()) > 0
}

func instead(key string) string {
	if key == "sizes" {
		return ", or a built-in distribution: " + spelling.List(traffic.Distributions())
	}
	return ""
}
