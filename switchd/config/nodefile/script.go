package nodefile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

const (
	// scriptMark changes with the fields of traffic.Script, or their meaning.
	scriptMark = "gselab traffic 1"
	// MaxScript is the size of a host's traffic, unpacked.
	MaxScript = 256 * units.MiB
)

// EncodeScript returns the file for a host's script. It is gzip, whose checksum keeps a damaged one from the player.
func EncodeScript(script []byte) ([]byte, error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	packer.Comment = scriptMark
	_, err := packer.Write(script)
	err = errors.Join(err, packer.Close())
	return packed.Bytes(), err
}

func readScript(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	name := spelling.Printable(path)
	unpacker, err := gzip.NewReader(f)
	if err != nil || unpacker.Comment != scriptMark {
		return nil, fmt.Errorf("%s is not a host's traffic as this version of gselab writes it", name)
	}
	script, err := io.ReadAll(io.LimitReader(unpacker, int64(MaxScript)+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is damaged (%w)", name, err)
	case units.Bytes(len(script)) > MaxScript:
		return nil, fmt.Errorf("%s holds more than %v", name, MaxScript)
	}
	return script, nil
}
