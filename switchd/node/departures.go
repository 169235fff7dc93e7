package node

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// departureWatcher is an application that asks to be told of each data packet that its NIC sends, whatever the transport.
// It may set its timer meanwhile, and nothing else.
type departureWatcher interface {
	Departed(now units.Time, dst uint32, payload units.Bytes)
}

type watchedWorld struct {
	device.World
	node    *Node
	watcher departureWatcher
}

// watched returns the world that tells the node's application, if that asks.
func (n *Node) watched(outside device.World) device.World {
	app := n.app
	if n.host != nil {
		app = n.host.app
	}
	if watcher, asks := app.(departureWatcher); asks {
		return &watchedWorld{outside, n, watcher}
	}
	return outside
}

func (w *watchedWorld) Send(port int, f *frame.Frame, doneAt units.Time) {
	if f.IsData() && f.Kind != frame.Opaque && port < len(w.node.cables) {
		w.watcher.Departed(w.node.now, f.Dst, units.Bytes(f.Payload))
	}
	w.World.Send(port, f, doneAt)
}
