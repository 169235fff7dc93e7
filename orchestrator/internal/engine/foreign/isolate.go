//go:build linux

package foreign

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"

	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"
)

// Isolate keeps the kernel's own stack from taking what arrives on a link without an address. Packet sockets still see it.
func Isolate(link netlink.Link) error {
	set := func(family, key, value string) error {
		return os.WriteFile(filepath.Join("/proc/sys/net", family, "conf", link.Attrs().Name, key), []byte(value), 0)
	}
	if err := set("ipv6", "disable_ipv6", "1"); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	// Not every kernel has the modules for this. The settings below then stop all but a broadcast from 0.0.0.0.
	_ = dropAtIngress(link)
	// Linux takes a packet for any of its addresses on any link, unless it checks the way back.
	return errors.Join(netlink.LinkSetARPOff(link), set("ipv4", "rp_filter", "1"), set("ipv4", "forwarding", "0"))
}

// dropAtIngress adds a classic BPF filter, which needs no program loaded. Package netlink has no type for one.
func dropAtIngress(link netlink.Link) error {
	index, ingress := link.Attrs().Index, netlink.MakeHandle(0xFFFF, 0)
	queue := &netlink.Ingress{QdiscAttrs: netlink.QdiscAttrs{LinkIndex: index, Parent: netlink.HANDLE_INGRESS, Handle: ingress}}
	if err := netlink.QdiscAdd(queue); err != nil {
		return err
	}
	drop, err := binary.Append(nil, binary.NativeEndian, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: uint32(netlink.TC_ACT_SHOT)})
	if err != nil {
		return err
	}
	options := nl.NewRtAttr(nl.TCA_OPTIONS, nil)
	options.AddRtAttr(nl.TCA_BPF_OPS_LEN, nl.Uint16Attr(1))
	options.AddRtAttr(nl.TCA_BPF_OPS, drop)
	options.AddRtAttr(nl.TCA_BPF_FLAGS, nl.Uint32Attr(nl.TCA_BPF_FLAG_ACT_DIRECT))
	request := nl.NewNetlinkRequest(unix.RTM_NEWTFILTER, unix.NLM_F_CREATE|unix.NLM_F_EXCL|unix.NLM_F_ACK)
	request.AddData(&nl.TcMsg{Ifindex: int32(index), Parent: ingress, Info: netlink.MakeHandle(1, everyProtocol)})
	request.AddData(nl.NewRtAttr(nl.TCA_KIND, nl.ZeroTerminated("bpf")))
	request.AddData(options)
	_, err = request.Execute(unix.NETLINK_ROUTE, 0)
	return err
}
