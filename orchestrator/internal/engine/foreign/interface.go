//go:build linux

// Package foreign joins a lab's host to a network stack outside the lab, through an interface of the machine.
//
//	interface.go  an interface is checked, and kept from other labs
//	tap.go        or a tap is made, and removed again
//	isolate.go    the machine's own stack is kept from that tap
//	relay.go      frames pass between it and the host's container
package foreign

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"

	"github.com/vishvananda/netlink"
)

// Claim keeps an interface's name from other labs, until it is closed or the process ends.
func Claim(ctx context.Context, name string) (io.Closer, error) {
	if link, err := netlink.LinkByName(name); err == nil {
		name = link.Attrs().Name // it may have several
	}
	// An abstract socket leaves no file behind, and belongs to the same network namespace as the name.
	claim, err := new(net.ListenConfig).Listen(ctx, "unix", "@gselab-interface-"+name)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("another lab uses %s; destroy that lab, which `gselab inspect` shows, or name another", name)
	}
	return claim, err
}

// Check returns the MTU of an interface that can be a host, or says why it cannot.
func Check(name string) (mtu int, err error) {
	link, err := netlink.LinkByName(name)
	if _, absent := errors.AsType[netlink.LinkNotFoundError](err); absent {
		return 0, fmt.Errorf("this machine has no interface %s; name one that `ip link` lists, or have one made with tap: %[1]s", name)
	} else if err != nil {
		return 0, fmt.Errorf("looking for the interface %s: %w", name, err)
	}
	switch attrs := link.Attrs(); {
	case attrs.Flags&net.FlagLoopback != 0:
		return 0, fmt.Errorf("%s is the machine's loopback; name an Ethernet interface, such as one end of a veth pair", name)
	case attrs.EncapType != "ether":
		return 0, fmt.Errorf("%s does not carry Ethernet frames; name an interface that `ip link` shows with link/ether", name)
	case makerOf(link) != "":
		return 0, fmt.Errorf("%s is another lab's tap; name another interface, or remove it with `gselab destroy %s`", name, makerOf(link))
	case attrs.Flags&net.FlagUp == 0:
		return 0, fmt.Errorf("the interface %s is down; bring it up with `ip link set %[1]s up`", name)
	}
	return link.Attrs().MTU, nil
}
