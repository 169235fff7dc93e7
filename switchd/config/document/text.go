package document

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// encodingOf recognises UTF-16 by its mark or by the zero byte of its first
// character, and takes what is not UTF-8 for what Windows editors call ANSI.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), len(data) > 1 && data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), len(data) > 1 && data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case utf8.Valid(data):
		return unicode.UTF8
	}
	return charmap.Windows1252
}

// editorMarks are what editors and web pages add or swap without showing it.
var editorMarks = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "", "\u00a0", " ", "\x1a", "")

// Lines returns the lines of a text file, whatever its encoding and line ends.
func Lines(data []byte) ([]string, error) {
	decoded, err := encodingOf(data).NewDecoder().Bytes(data)
	if err != nil {
		return nil, fmt.Errorf("%w; save the file as UTF-8", err)
	}
	return strings.Split(editorMarks.Replace(string(decoded)), "\n"), nil
}

// cleanText turns a file as it was saved into what the YAML parser takes, line for line.
func cleanText(source string, data []byte) (string, error) {
	lines, err := Lines(data)
	if err != nil {
		return "", fmt.Errorf("%s:1: %w", source, err)
	}
	var firstWithTabs, firstWithSpaces int
	for i, line := range lines {
		if at := strings.IndexFunc(line, isControl); at >= 0 {
			r, _ := utf8.DecodeRuneInString(line[at:])
			return "", fmt.Errorf("%s:%d: the control character %U does not belong in a text file; remove it, or give a YAML file", source, i+1, r)
		}
		if strings.HasPrefix(line, "```") {
			line = "" // A fence, copied along from a Markdown page.
		}
		content := strings.TrimLeft(line, " \t")
		indent := line[:len(line)-len(content)]
		if rest, ok := strings.CutPrefix(content, "-\t"); ok {
			content = "- " + rest
		}
		lines[i] = strings.ReplaceAll(indent, "\t", "  ") + content
		if content == "" || content[0] == '#' {
			continue
		}
		if firstWithTabs == 0 && strings.Contains(indent, "\t") {
			firstWithTabs = i + 1
		}
		if firstWithSpaces == 0 && strings.HasPrefix(indent, " ") {
			firstWithSpaces = i + 1
		}
	}
	// Where tabs and spaces both indent, the nesting depends on a tab's width.
	if firstWithTabs > 0 && firstWithSpaces > 0 {
		return "", fmt.Errorf("%s:%d: this line is indented with a tab, and line %d with spaces; use spaces throughout", source, firstWithTabs, firstWithSpaces)
	}
	return strings.Join(lines, "\n"), nil
}

func isControl(r rune) bool {
	return r < ' ' && r != '\t' || r >= 0x7f && r < 0xa0
}
