package document

import (
	"reflect"
	"slices"
	"strings"

	"gselab/switchd/config/spelling"
)

// Decode sets the fields of *into that n has a readable value for, and leaves
// the others as they are. A list gets an element for each entry, readable or
// not, so that elements and Items go by the same index.
func (n *Node) Decode(into any) {
	if n != nil {
		n.decode(reflect.ValueOf(into).Elem(), "")
	}
}

// Overlay is Decode for a struct that has only some of n's keys.
func (n *Node) Overlay(into any) {
	v := reflect.ValueOf(into).Elem()
	for _, f := range fieldsOf(v.Type()) {
		if child := n.Child(f.key); child != nil {
			f.decode(child, v)
		}
	}
}

func (n *Node) decode(v reflect.Value, tag reflect.StructTag) {
	switch t := v.Type(); {
	case n.unreadable:
	case n.kind == null && n.parent != nil && n.parent.kind == list:
		n.refuse("the entry is empty; fill it in or remove its dash")
	case n.gainedKeys() && t.Kind() != reflect.Pointer && !hasShort(t):
		n.children[len(n.children)-1].Problemf("%s is a single value and has no keys; set it as a whole", n.path())
		n.unreadable = true
	case t == rawType:
		v.Set(reflect.ValueOf(Raw{n}))
	case t.Kind() == reflect.Pointer:
		// A copy, because the old value may be shared with a preset.
		fresh := reflect.New(t.Elem())
		if !v.IsNil() {
			fresh.Elem().Set(v.Elem())
		}
		if n.decode(fresh.Elem(), tag); !n.unreadable {
			v.Set(fresh)
		}
	case isSection(t):
		n.decodeSection(v)
	case t.Kind() == reflect.Slice && !isText(t):
		n.decodeList(v, tag)
	default:
		n.decodeScalar(v, tag)
	}
}

// gainedKeys says that n was the plain value of a key, until Set gave it keys of its own.
func (n *Node) gainedKeys() bool {
	return n.parent != nil && n.parent.kind == mapping && len(n.children) > 0 && n.children[0].wasPlain
}

func hasShort(t reflect.Type) bool {
	return isSection(t) && slices.ContainsFunc(fieldsOf(t), func(f field) bool { return f.short })
}

func (n *Node) decodeList(v reflect.Value, tag reflect.StructTag) {
	if n.kind != list && n.kind != null {
		n.refuse("this must be a list; start each entry with \"- \", or write [a, b]")
		return
	}
	v.SetZero()
	for i, item := range n.children {
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		item.decode(v.Index(i), tag)
	}
}

func (n *Node) decodeSection(v reflect.Value) {
	fields := fieldsOf(v.Type())
	keys := keysOf(fields)
	short := slices.IndexFunc(fields, func(f field) bool { return f.short })
	if short >= 0 && n.kind == scalar {
		n.decodeScalar(v.FieldByIndex(fields[short].index), fields[short].tag)
		return
	}
	if n.kind != mapping && n.kind != null {
		n.refuse("this must hold keys, as in {%s: ...}, with a space after each colon; they are %s", keys[0], spelling.List(keys))
		return
	}
	for _, child := range n.children {
		if child.unreadable {
			continue
		}
		if child.wasPlain && short >= 0 {
			child.key = keys[short]
		}
		key, known := spelling.Match(child.key, keys)
		if !known && n.problems.tooMany {
			continue
		}
		if !known {
			if key = child.reportUnknown(v.Type(), keys); key == "" {
				continue
			}
		}
		child.key = key
		f := fields[slices.Index(keys, key)]
		f.decode(child, v)
		if f.of(v).IsZero() && !child.unreadable {
			noteZeroed(v, key)
		}
	}
}

func noteZeroed(section reflect.Value, key string) {
	if index := zeroedField(section.Type()); index != nil {
		keys := section.FieldByIndex(index)
		keys.Set(reflect.Append(keys, reflect.ValueOf(key)))
	}
}

// reportUnknown notes that n's key is none of section's. If it is a slip for a
// key that is not given, it returns that key, so that the value is checked too
// and the key is not reported as missing.
func (n *Node) reportUnknown(section reflect.Type, keys []string) (meant string) {
	unknown := spelling.Unknown("key", n.key, keys)
	nearest := spelling.Nearest(n.key, keys)
	switch home := homeOf(n.key, section); {
	case n.kind == null && strings.Contains(n.key, ":"):
		n.Problemf("unknown key %s; put a space after the colon", spelling.Quote(n.key))
	case home != "":
		n.Problemf("the key %s does not belong here; move it to %s", spelling.Quote(n.key), home)
	case n.kind == null && nearest == "":
		n.Problemf("unknown key %s; if it is part of the value before the comma, put that value in quotes; the keys are %s", spelling.Quote(n.key), spelling.List(keys))
	case n.kind == mapping && nearest == "" && isExtensible(section):
		n.Problemf("%v; if it is the section of an added mechanism, use the gselab that was built with that", unknown)
	case nearest != "" && n.parent.Child(nearest) == nil:
		n.Problemf("%v", unknown)
		return nearest
	case nearest == "" && len(keys) > 0: // the one that was meant may be anywhere among them
		n.Problemf("unknown key %s; use one of %s", spelling.Quote(n.key), strings.Join(keys, ", "))
	default:
		n.Problemf("%v", unknown)
	}
	n.unreadable = true
	return ""
}

// homeOf returns the shortest path below section that ends in key, or "".
func homeOf(key string, section reflect.Type) (home string) {
	suffix := "." + spelling.Fold(key)
	for _, k := range Keys(section) {
		if strings.HasSuffix("."+k.Path, suffix) && (home == "" || strings.Count(k.Path, ".") < strings.Count(home, ".")) {
			home = k.Path
		}
	}
	return home
}
