package lab

import (
	"fmt"
	"regexp"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/traffic"
)

// linuxEntry makes some hosts ordinary Linux containers, or one host an interface of the machine.
type linuxEntry struct {
	Hosts   traffic.Hosts `yaml:"hosts" help:"Hosts that have a Linux network stack, in a deployed lab."`
	Image   string        `yaml:"image,omitempty" help:"A Docker image on this machine to run on each; none by default."`
	Command []string      `yaml:"command,omitempty" help:"The image's command, as a list of words; its own by default."`

	Interface string `yaml:"interface,omitempty" help:"An interface of this machine, whose far side is the one host."`
	Tap       string `yaml:"tap,omitempty" help:"A tap to make, for a virtual machine that is the one host."`
}

// The length is checked apart, as a counted repeat takes a millisecond to compile.
var imageName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:/@-]*$`)

const longestImageName = 400

// resolveLinux follows the topology.
func (l *loader) resolveLinux() {
	l.linux = map[int]engine.Guest{}
	for i, node := range l.root.Child("linux").Items() {
		entry := l.file.Linux[i]
		switch {
		case entry.Image == "" && len(entry.Command) > 0 && entry.Interface == "" && entry.Tap == "":
			node.At("command").Problemf("a command needs an image; name one, or run the machine's own programs with `gselab exec`")
		case entry.Image != "" && (len(entry.Image) > longestImageName || !imageName.MatchString(entry.Image)):
			node.At("image").Problemf("%.40q is not the name of an image; write one such as debian:12", entry.Image)
		}
		if l.graph == nil || !node.Readable() {
			continue
		}
		if entry.Hosts == "" {
			node.Problemf("no host is named; add some, such as hosts: h0-h1")
			continue
		}
		hosts, err := entry.Hosts.Expand(l.graph.Hosts)
		if err != nil {
			problem, _, _ := strings.Cut(err.Error(), "; for more flows")
			node.At("hosts").Problemf("%s", problem)
		}
		l.checkOutside(node, entry, len(hosts))
		for _, host := range hosts {
			if _, taken := l.linux[int(host)]; taken {
				node.At("hosts").Problemf("h%d is in an earlier entry too; list each host once", host)
				break
			}
			l.linux[int(host)] = engine.Guest{Image: entry.Image, Command: entry.Command, Interface: entry.Interface, Tap: entry.Tap}
		}
	}
	if len(l.linux) > 0 {
		l.warn(l.root.At("linux"), fmt.Sprintf("%s; only `gselab deploy` runs it", engine.NotComparable))
	}
}
