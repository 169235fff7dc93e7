package difference

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// signature ends a page that Save wrote, which a later Save may replace.
const signature = "\n<!-- written by gselab compare -->\n"

// CheckFile refuses a file that Save must not write. Only with force does it replace one that it did not write.
func CheckFile(file string, force bool) error {
	// The ending keeps a slip from overwriting a lab or a result file, even with force.
	if !strings.EqualFold(filepath.Ext(file), ".html") {
		return fmt.Errorf("--output is %q; give a file whose name ends in .html", file)
	}
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(file)); err != nil {
			return fmt.Errorf("the folder of %s is not there; make it, or give another --output", file)
		}
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file; give another --output", file)
	case force || isSigned(file, info.Size()):
		return nil
	}
	return fmt.Errorf("%s is in the way, and `gselab compare` did not write it; give another --output, or add --force to replace it", file)
}

func isSigned(file string, size int64) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	end, err := io.ReadAll(io.NewSectionReader(f, max(size-int64(len(signature)), 0), size))
	return err == nil && string(end) == signature
}

// Save writes the page to a file that CheckFile has accepted.
func (c *Comparison) Save(file string) error {
	var page bytes.Buffer
	if err := c.WriteHTML(&page); err != nil {
		return fmt.Errorf("making %s: %w", file, err)
	}
	page.WriteString(signature)
	return os.WriteFile(file, page.Bytes(), 0o644)
}
