package mechanism

import "fmt"

// Problem is something wrong with a scheme. Its message names the cause and the remedy.
type Problem struct {
	// Key is the setting to change, such as nic.payload.
	Key, Message string
	// Warning says that the scheme can run all the same.
	Warning bool
}

// Problems gathers what a check finds.
type Problems []Problem

// Refuse adds a problem that keeps the scheme from running.
func (p *Problems) Refuse(key, format string, args ...any) {
	*p = append(*p, Problem{Key: key, Message: fmt.Sprintf(format, args...)})
}

// Warn adds one that does not.
func (p *Problems) Warn(key, format string, args ...any) {
	*p = append(*p, Problem{Key: key, Message: fmt.Sprintf(format, args...), Warning: true})
}
