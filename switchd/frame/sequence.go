package frame

// Sequence gives f, which is about to cross one link, its number on that link. It overwrites In.
func (f *Frame) Sequence(number uint16) {
	f.Flags, f.In, f.Size = f.Flags|Sequenced, number, f.Size+sequenceSize
}

// Unsequence undoes Sequence, and returns the number.
func (f *Frame) Unsequence() uint16 {
	f.Flags, f.Size = f.Flags&^Sequenced, f.Size-sequenceSize
	return f.In
}
