package tracefile

import (
	"fmt"
	"slices"
)

// dependencies lists, for each node of a file, the places of those that it waits for.
type dependencies [][]int32

// resolve finds the dependencies. Those of control count too, unless one names an absent node or closes a cycle.
// They are then PyTorch's, where each names the operator that called the node, and not one that ended before it.
func resolve(nodes []node) (deps dependencies, controlIgnored bool, err error) {
	places := make(map[uint64]int32, len(nodes))
	for i := range nodes {
		if _, taken := places[nodes[i].id]; taken {
			return nil, false, fmt.Errorf("two nodes have the id %d; give each its own", nodes[i].id)
		}
		places[nodes[i].id] = int32(i)
	}
	deps = make(dependencies, len(nodes))
	withControl := make(dependencies, len(nodes))
	for i := range nodes {
		n := &nodes[i]
		for _, id := range n.data {
			place, found := places[id]
			if !found {
				return nil, false, fmt.Errorf("%q waits for node %d, which the file does not have; use the whole file", n.title(), id)
			}
			deps[i] = append(deps[i], place)
		}
		withControl[i] = slices.Clip(deps[i])
		for _, id := range n.control {
			place, found := places[id]
			controlIgnored = controlIgnored || !found
			withControl[i] = append(withControl[i], place)
		}
	}
	if controlIgnored {
		return deps, true, nil
	}
	if _, cyclic := withControl.sorted(func(int32) bool { return true }); cyclic {
		return deps, true, nil
	}
	return withControl, false, nil
}

// sorted returns some nodes in the order of the file, but each after those that it waits for through any others.
func (deps dependencies) sorted(wanted func(place int32) bool) (order []int32, cyclic bool) {
	const unseen, open, done = 0, 1, 2
	type visit struct{ place, next int32 }
	state := make([]uint8, len(deps))
	var stack []visit
	for root := range int32(len(deps)) {
		if state[root] == unseen && wanted(root) {
			state[root], stack = open, append(stack, visit{place: root})
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if int(top.next) == len(deps[top.place]) {
				if wanted(top.place) {
					order = append(order, top.place)
				}
				state[top.place], stack = done, stack[:len(stack)-1]
				continue
			}
			before := deps[top.place][top.next]
			top.next++
			cyclic = cyclic || state[before] == open
			if state[before] == unseen {
				state[before], stack = open, append(stack, visit{place: before})
			}
		}
	}
	return order, cyclic
}

// arrange returns the place of the node of each operation. A group's collectives run in the order of their operations,
// so they trade places until that agrees with the dependencies.
func (deps dependencies) arrange(nodes []node) []int32 {
	collectives, _ := deps.sorted(func(place int32) bool { return nodes[place].isCollective() })
	order := make([]int32, len(nodes))
	for i := range nodes {
		order[i] = int32(i)
		if nodes[i].isCollective() {
			order[i], collectives = collectives[0], collectives[1:]
		}
	}
	return order
}
