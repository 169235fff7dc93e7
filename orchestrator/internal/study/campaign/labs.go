package campaign

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"gselab/orchestrator/internal/run/results"
)

// LabsFolder has the lab of each point, so that a run can be repeated from the campaign's folder alone.
const LabsFolder = "labs"

func labPath(dir string, point int) string {
	return filepath.Join(dir, LabsFolder, strconv.Itoa(point), results.LabFile)
}

// WriteLabs saves the resolved lab of each point, with the files that it names, in the campaign's folder at dir.
func (c *Campaign) WriteLabs(dir string) error {
	if err := os.RemoveAll(filepath.Join(dir, LabsFolder)); err != nil {
		return err
	}
	saved := inputCopies{}
	for _, point := range c.Points {
		if err := c.writePointLab(labPath(dir, point.Index), point, saved); err != nil {
			return fmt.Errorf("cannot save the lab of point %d: %w; mend that, and the same command goes on from here", point.Index, err)
		}
	}
	return nil
}

func (c *Campaign) writePointLab(path string, point *Point, saved inputCopies) error {
	l, err := c.Lab(point.Settings, c.Seeds[0])
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	for name, data := range l.Inputs() {
		if err := saved.write(filepath.Join(filepath.Dir(path), name), data); err != nil {
			return err
		}
	}
	return os.WriteFile(path, append(l.FastNote(), l.YAMLForAnySeed()...), 0o666)
}

// inputCopies has the path of each content that was written. A large trace is so kept once, and not for each point.
type inputCopies map[[sha256.Size]byte]string

func (c inputCopies) write(path string, data []byte) error {
	sum := sha256.Sum256(data)
	if earlier, ok := c[sum]; ok && os.Link(earlier, path) == nil {
		return nil
	}
	c[sum] = path
	return os.WriteFile(path, data, 0o666)
}
