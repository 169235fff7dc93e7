//go:build linux

package containers

import (
	"bytes"
	"context"
	"encoding/gob"

	"gselab/orchestrator/internal/engine"
	"gselab/traffic"
)

// Change implements engine.Changeable.
func (f *fabric) Change(ctx context.Context, c engine.Change) error {
	sequels, err := encodeScripts(c.Sequels)
	if err != nil {
		return err
	}
	if err := f.fleet.Change(ctx, c.Nodes, sequels); err != nil {
		return f.engine.explain(ctx, err)
	}
	return nil
}

func encodeScripts(scripts []traffic.Script) (all [][]byte, err error) {
	for _, script := range scripts {
		var encoded bytes.Buffer
		if err := gob.NewEncoder(&encoded).Encode(script); err != nil {
			return nil, err
		}
		all = append(all, encoded.Bytes())
	}
	return all, nil
}
