package lab

import (
	"cmp"
	"regexp"

	"gselab/switchd/config/document"
)

var interfaceName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._-]*$`)

// longestInterfaceName is Linux's limit.
const longestInterfaceName = 15

// checkOutside checks the interface or tap of an entry with so many hosts, as far as that needs no machine. It follows the earlier entries.
func (l *loader) checkOutside(node *document.Node, entry linuxEntry, hosts int) {
	name, key := cmp.Or(entry.Interface, entry.Tap), "interface"
	if entry.Interface == "" {
		key = "tap"
	}
	switch at := node.At(key); {
	case name == "":
	case entry.Interface != "" && entry.Tap != "":
		node.At("tap").Problemf("a host is an interface or a tap; keep interface for one that exists, or tap to have one made")
	case entry.Image != "" || len(entry.Command) > 0:
		at.Problemf("what runs on this host is outside the lab; remove image and command, or %s", key)
	case len(name) > longestInterfaceName:
		at.Problemf("%.40q is too long for an interface; use at most %d characters", name, longestInterfaceName)
	case !interfaceName.MatchString(name) || name == "all" || name == "default":
		at.Problemf("%q is not the name of an interface; write one such as vm0, of letters, digits, dots, dashes and underscores", name)
	case name == "lo":
		at.Problemf("lo is the machine's loopback; name an Ethernet interface, such as one end of a veth pair, or a new tap")
	case hosts > 1:
		node.At("hosts").Problemf("%s can be only one host, and here are %d; give each an entry and a name of its own", name, hosts)
	default:
		for host, guest := range l.linux {
			if guest.Outside() == name {
				at.Problemf("%s is h%d already; give each host a name of its own", name, host)
				return
			}
		}
	}
}
