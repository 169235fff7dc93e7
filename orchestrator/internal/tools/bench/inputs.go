package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
)

const flowSize = 2_000_000

func trafficFile(hosts int) string { return fmt.Sprintf("perm%d.cm", hosts) }

// permutation returns a connection matrix in htsim's format, with a flow from
// each host: the one in folder or, without a folder, a seeded one.
func permutation(folder string, hosts int) ([]byte, error) {
	if folder == "" {
		return seededPermutation(hosts), nil
	}
	path := filepath.Join(folder, trafficFile(hosts))
	matrix, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; name a folder that has it, or none for a seeded permutation", err)
	}
	if flows := bytes.Count(matrix, []byte("->")); flows != hosts {
		return nil, fmt.Errorf("%s has %d flows, and a permutation of %d hosts has one for each", path, flows, hosts)
	}
	return matrix, nil
}

func seededPermutation(hosts int) []byte {
	// One cycle through all the hosts, so that none sends to itself.
	order := rand.New(rand.NewPCG(1, uint64(hosts))).Perm(hosts)
	to := make([]int, hosts)
	for i, host := range order {
		to[host] = order[(i+1)%hosts]
	}
	matrix := fmt.Appendf(nil, "Nodes %d\nConnections %d\n", hosts, hosts)
	for from := range hosts {
		matrix = fmt.Appendf(matrix, "%d->%d id %d start 0 size %d\n", from, to[from], from+1, flowSize)
	}
	return matrix
}
