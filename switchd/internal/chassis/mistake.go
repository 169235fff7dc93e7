package chassis

import "fmt"

// Mistake is a rule that a mechanism's code has broken, with the remedy.
// One that is made while a node is built becomes the error of switchd.New.
type Mistake string

func (m Mistake) Error() string { return string(m) }

// Refuse panics with a Mistake.
func Refuse(format string, args ...any) { panic(Mistake(fmt.Sprintf(format, args...))) }

// Required returns the interface value that a constructor has built, and refuses nil.
func Required[T any](built T, constructor string) T {
	if any(built) == nil {
		Refuse("a mechanism's %s has returned nil; have it return what it builds", constructor)
	}
	return built
}
