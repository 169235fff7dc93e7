// Package input marks the errors that the user can mend, as opposed to failures of a run or of the machine.
package input

import (
	"errors"
	"fmt"
)

// Error is an error that the user's files, arguments or request caused. It does not
// unwrap, so that its cause cannot also count as another kind of failure.
type Error struct{ Cause error }

func (e *Error) Error() string { return e.Cause.Error() }

// Bad makes an *Error of a cause, which must not be nil.
func Bad(cause error) error { return &Error{cause} }

// Errorf is Bad of fmt.Errorf.
func Errorf(format string, args ...any) error { return Bad(fmt.Errorf(format, args...)) }

// IsBad reports whether err is or holds an *Error.
func IsBad(err error) bool {
	_, bad := errors.AsType[*Error](err)
	return bad
}
