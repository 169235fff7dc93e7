package switchd

import (
	"cmp"
	"slices"
	"strings"

	"gselab/switchd/device"
	"gselab/switchd/internal/advice"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// OwnBufferKey and the name of a switch are the Key of a Problem with that switch's own buffer.
const OwnBufferKey = "the buffer of "

const bufferKey = "switch.buffer"

// checkBuffers checks the switches that have switch.buffer, and then those of each other size, as if that were switch.buffer.
func checkBuffers(f mechanism.Fabric) mechanism.Problems {
	p := checkMemory(f)
	for _, size := range ownSizes(f.Configs) {
		for _, found := range checkMemory(withSizeAsSetting(f, size)) {
			isAlike := func(known mechanism.Problem) bool { return known.Key == found.Key && known.Warning == found.Warning }
			if found.Key != bufferKey && slices.ContainsFunc(p, isAlike) {
				continue
			}
			key := OwnBufferKey + switchMeant(f.Configs, size, found.Message)
			found.Key = strings.ReplaceAll(found.Key, bufferKey, key)
			rewording := strings.NewReplacer("a "+bufferKey+" of", key+" at", "any "+bufferKey, "any buffer", bufferKey, key)
			found.Message = rewording.Replace(found.Message)
			p = append(p, found)
		}
	}
	return p
}

func ownSizes(nodes []*device.Config) (sizes []units.Bytes) {
	for _, c := range nodes {
		if c.OwnBuffer > 0 {
			sizes = append(sizes, c.OwnBuffer)
		}
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

// withSizeAsSetting returns the same fabric, with switch.buffer standing for the own buffers of one size.
func withSizeAsSetting(f mechanism.Fabric, size units.Bytes) mechanism.Fabric {
	f.Configs = slices.Clone(f.Configs)
	for id, c := range f.Configs {
		if c.Role != device.Switch {
			continue
		}
		changed := *c
		changed.OwnBuffer = cmp.Or(c.OwnBuffer, f.Switch.Buffer)
		if c.OwnBuffer == size {
			changed.OwnBuffer = 0
		}
		f.Configs[id] = &changed
	}
	return advice.WithBuffer(f, size)
}

// switchMeant returns the switch with an own buffer of this size that a message names, or else the first.
func switchMeant(nodes []*device.Config, size units.Bytes, message string) (name string) {
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(" ,;", r) })
	for _, c := range nodes {
		if c.OwnBuffer != size {
			continue
		}
		if slices.Contains(words, c.Name) {
			return c.Name
		}
		name = cmp.Or(name, c.Name)
	}
	return name
}
