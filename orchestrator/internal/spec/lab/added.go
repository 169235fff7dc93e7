package lab

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
)

// checkAddedSections finds one that has the name of a lab's own key, which package device cannot know.
func checkAddedSections() error {
	for _, t := range []reflect.Type{reflect.TypeFor[file](), reflect.TypeFor[schemeEntry]()} {
		if key := document.RepeatedKey(t); key != "" {
			return fmt.Errorf("a mechanism of this gselab calls its settings %q, which is a key of every lab; "+
				"give its device.NewSection another key, and build again", key)
		}
	}
	return nil
}

func unknownMechanism(name string, choices []string) error {
	err := spelling.Unknown("mechanism", name, choices)
	if name == "" || spelling.Nearest(name, choices) != "" {
		return err
	}
	return fmt.Errorf("%w; if it is an added one, use the gselab that was built with it", err)
}

// isAdded says that a setting, such as nic.payload, is in a section that a mechanism has added.
func isAdded(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	return slices.Contains(device.AddedSettings{}.Keys(), section)
}
