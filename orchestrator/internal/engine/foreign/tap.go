//go:build linux

package foreign

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

const (
	tunDevice = "/dev/net/tun"
	// madeBy opens a tap's alias, and the ID of its deployment follows. So a tap itself says whose it is to remove.
	madeBy = "made by "
)

// makerOf returns the ID of the deployment that made a link, if any did.
func makerOf(link netlink.Link) string {
	if id, marked := strings.CutPrefix(link.Attrs().Alias, madeBy); marked && link.Type() == "tuntap" && strings.HasPrefix(id, "gselab-") {
		return id
	}
	return ""
}

// CheckTap refuses a name that an interface has already.
func CheckTap(name string) error {
	link, err := netlink.LinkByName(name)
	switch _, absent := errors.AsType[netlink.LinkNotFoundError](err); {
	case absent:
		return nil
	case err != nil:
		return fmt.Errorf("looking for an interface %s: %w", name, err)
	case makerOf(link) != "":
		return fmt.Errorf("the tap %s is left from another lab; remove it with `gselab destroy %s`", name, makerOf(link))
	}
	return fmt.Errorf("the machine has an interface %s already; give the tap another name, or use that one with interface: %[1]s", name)
}

// MakeTap makes a tap that lasts until RemoveTaps is called with this ID.
func MakeTap(name, id string, mtu int) error {
	tun, err := unix.Open(tunDevice, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("a tap needs %s: %w; try `modprobe tun`", tunDevice, err)
	}
	defer func() { _ = unix.Close(tun) }()
	request, err := unix.NewIfreq(name)
	if err == nil {
		request.SetUint16(unix.IFF_TAP | unix.IFF_NO_PI | unix.IFF_TUN_EXCL)
		err = unix.IoctlIfreq(tun, unix.TUNSETIFF, request)
	}
	if err == nil {
		err = errors.Join(unix.IoctlSetInt(tun, unix.TUNSETOWNER, tapOwner()), configureTap(name, id, mtu))
	}
	if err == nil { // until now it would go with this process, so none is ever left without its alias
		err = unix.IoctlSetInt(tun, unix.TUNSETPERSIST, 1)
	}
	if err != nil {
		return fmt.Errorf("making the tap %s: %w", name, err)
	}
	return nil
}

// tapOwner is never nobody, as anyone may open a tap without an owner.
func tapOwner() int {
	if user, err := strconv.ParseUint(os.Getenv("SUDO_UID"), 10, 31); err == nil {
		return int(user)
	}
	return os.Geteuid()
}

func configureTap(name, id string, mtu int) error {
	link, err := netlink.LinkByName(name)
	if err != nil {
		return err
	}
	if err := errors.Join(netlink.LinkSetAlias(link, madeBy+id), netlink.LinkSetMTU(link, mtu), Isolate(link)); err != nil {
		return err
	}
	return netlink.LinkSetUp(link)
}

// RemoveTaps removes those that were made with this ID, even while a virtual machine has one open.
func RemoveTaps(id string) error {
	links, err := netlink.LinkList()
	for errors.Is(err, netlink.ErrDumpInterrupted) { // some link came or went meanwhile
		links, err = netlink.LinkList()
	}
	for _, link := range links {
		if makerOf(link) != id {
			continue
		}
		if failure := netlink.LinkDel(link); failure != nil && !errors.Is(failure, unix.ENODEV) {
			err = errors.Join(err, fmt.Errorf("tap %s: %w", link.Attrs().Name, failure))
		}
	}
	return err
}
