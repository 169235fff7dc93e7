package stored

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
)

const byteOrderMark = "\ufeff"

// damage says how a file differs from any that gselab writes.
type damage struct{ error }

// Damagef returns the error about a file whose content cannot be right.
func Damagef(path, format string, args ...any) error {
	return fmt.Errorf("%s is damaged: %w; restore it from a copy, or make the results again", path, fmt.Errorf(format, args...))
}

// readText hands read the file's text, without a byte order mark, and names the file in errors.
func readText(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text := bufio.NewReader(file)
	if start, _ := text.Peek(len(byteOrderMark)); string(start) == byteOrderMark {
		_, _ = text.Discard(len(byteOrderMark))
	}
	err = read(text)
	if found, damaged := errors.AsType[damage](err); damaged {
		return Damagef(path, "%w", found.error)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
