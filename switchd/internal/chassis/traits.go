package chassis

// Traits is a set of facts about a scheme's mechanisms. Package mechanism names them.
type Traits uint64

// Has reports whether t has any of these.
func (t Traits) Has(these Traits) bool { return t&these != 0 }
