package traffic

import "slices"

// usesPXN resolves the key pxn.
func (w *Workload) usesPXN(s *source) bool {
	if w.PXN != nil {
		return *w.PXN
	}
	return s.program != nil || s.collective.Ranks > 0
}

// throughProxies cuts in two each flow, from first on, that PXN moves to another rail: to the proxy, and from there.
// The new triggers come after taken, and it returns the highest.
func throughProxies(flows []Flow, first int, servers Servers, taken Trigger) ([]Flow, Trigger) {
	isMoved := func(f Flow) bool {
		return servers.Proxy(f.Src, f.Dst) != f.Src && !f.Operation.Fetches() && f.Copies == 0
	}
	if !slices.ContainsFunc(flows[first:], isMoved) {
		return flows, taken
	}
	whole := slices.Clone(flows[first:])
	flows = flows[:first]
	for _, f := range whole {
		if isMoved(f) {
			taken++
			toProxy := f
			toProxy.Dst, toProxy.OnCompleted, toProxy.OnDelivered = servers.Proxy(f.Src, f.Dst), 0, taken
			// Without a connection, it does not wait behind those to other receivers.
			toProxy.Connection, toProxy.Rate = 0, 0
			flows = append(flows, toProxy)
			f.Src, f.After, f.Also = toProxy.Dst, Wait{Trigger: taken, Count: 1}, Wait{}
		}
		flows = append(flows, f)
	}
	return flows, taken
}
