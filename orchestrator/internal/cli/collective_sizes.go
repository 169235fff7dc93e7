package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

const (
	defaultSize = 32 * units.MiB
	mostSizes   = 1000
)

// sizeFlags are nccl-tests' -b, -e, -i and -f.
type sizeFlags struct {
	least, most, step string
	factor            int64
}

var binarySize = regexp.MustCompile(`(?i)^[\d.]+ ?[KMG]$`)

// parseSize reads a bare K, M or G as nccl-tests does, and any other size as a lab file does.
func parseSize(flag, text string, least units.Bytes) (units.Bytes, error) {
	if text == "" {
		return 0, nil
	}
	if binarySize.MatchString(text) {
		text = strings.ToUpper(text) + "iB"
	}
	size, err := units.ParseBytes(text)
	if err == nil && size < least {
		err = fmt.Errorf("give at least %s", spelling.Count(least, "byte"))
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", flag, err)
	}
	return size, nil
}

func (f *sizeFlags) sizes() ([]units.Bytes, error) {
	least, badLeast := parseSize("-b", f.least, 0)
	most, badMost := parseSize("-e", f.most, 1)
	step, badStep := parseSize("-i", f.step, 1)
	if err := errors.Join(badLeast, badMost, badStep); err != nil {
		return nil, err
	}
	most = cmp.Or(most, max(least, defaultSize))
	if f.least == "" {
		least = min(most, defaultSize)
	} else if f.factor > 1 {
		least = max(least, 1) // no factor leads on from zero
	}
	if least > most {
		return nil, fmt.Errorf("-b %s is above -e %s; swap them", f.least, f.most)
	}
	if f.factor < 1 {
		return nil, fmt.Errorf("-f is %d; give a factor such as 2", f.factor)
	}
	sizes := []units.Bytes{least}
	for size, factor := least, units.Bytes(f.factor); len(sizes) <= mostSizes; sizes = append(sizes, size) {
		switch {
		case factor > 1 && size <= most/factor:
			size *= factor
		case factor == 1 && step <= most-size:
			size += step
		default:
			return sizes, nil
		}
	}
	return nil, fmt.Errorf("that is more than %d sizes; raise -i, or use -f 2", mostSizes)
}
