package tracefile

import (
	"fmt"
	"strings"
)

// maxLine is the length of the longest line.
const maxLine = 64 << 10

// lines gives the words of each line that has any. A colon or a brace is a word by itself. Comments are those of C, or start with #.
type lines struct {
	rest   string
	number int
	// words is overwritten by next.
	words []string
	// commentFrom is the line on which an open comment began, or zero.
	commentFrom int
	// err is why next returned false, unless the text is over.
	err error
}

func (l *lines) next() bool {
	l.words = l.words[:0]
	for len(l.words) == 0 && l.rest != "" {
		var line string
		line, l.rest, _ = strings.Cut(l.rest, "\n")
		l.number++
		if len(line) > maxLine {
			l.err = l.errorf("it is longer than %d KiB; write one statement or row on a line", maxLine>>10)
			return false
		}
		l.split(line)
	}
	if len(l.words) == 0 && l.commentFrom != 0 {
		l.err = fmt.Errorf("line %d: the comment has no end; close it with */", l.commentFrom)
	}
	return len(l.words) > 0
}

func (l *lines) split(line string) {
	for line != "" {
		length := 1
		switch {
		case l.commentFrom != 0:
			end := strings.Index(line, "*/")
			if end < 0 {
				return
			}
			l.commentFrom, length = 0, end+2
		case line[0] == ' ' || line[0] == '\t':
		case line[0] == '#' || strings.HasPrefix(line, "//"):
			return
		case strings.HasPrefix(line, "/*"):
			l.commentFrom, length = l.number, 2
		default:
			for !isMark(line[0]) && length < len(line) && !endsWord(line[length:]) {
				length++
			}
			l.words = append(l.words, line[:length])
		}
		line = line[length:]
	}
}

func isMark(c byte) bool { return c == ':' || c == '{' || c == '}' }

func endsWord(rest string) bool {
	c := rest[0]
	return c == ' ' || c == '\t' || isMark(c) || c == '/' && (strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*"))
}

func (l *lines) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", l.number, fmt.Sprintf(format, args...))
}
