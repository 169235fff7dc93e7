package tracefile

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

// The fields of Chakra's et_def.proto that are read.
const (
	headerVersion, headerAttribute = 1, 2

	nodeID, nodeName, nodeType    = 1, 2, 3
	nodeControlDeps, nodeDataDeps = 4, 5
	nodeDuration                  = 7
	nodeInputs, nodeAttribute     = 8, 10

	inputValues = 1

	attributeName                        = 1
	attributeInt32, attributeInt64       = 7, 9
	attributeUint32, attributeUint64     = 11, 13
	attributeSint32, attributeSint64     = 15, 17
	attributeFixed32, attributeFixed64   = 19, 21
	attributeSfixed32, attributeSfixed64 = 23, 25
	attributeBool, attributeString       = 27, 29
)

// The types of a node.
const (
	invalidNode = iota
	metadataNode
	loadNode
	storeNode
	computeNode
	sendNode
	receiveNode
	collectiveNode
)

type node struct {
	id, kind, micros uint64
	name             string
	control, data    []uint64
	// inputs is a part of the file, and has the process groups in a metadata node.
	inputs                                []byte
	onCPU, operations                     attribute
	collective, size, source, target, tag attribute
	group                                 string
}

// attribute is an integer of any type.
type attribute struct {
	value int64
	given bool
}

// field has a number in value, or anything longer in bytes.
type field struct {
	number protowire.Number
	long   bool
	value  uint64
	bytes  []byte
}

var errWire = errors.New("it is no message of Chakra's")

func eachField(message []byte, visit func(field) error) error {
	for len(message) > 0 {
		number, wire, n := protowire.ConsumeTag(message)
		if n < 0 {
			return errWire
		}
		message = message[n:]
		f := field{number: number, long: wire == protowire.BytesType}
		switch wire {
		case protowire.VarintType:
			f.value, n = protowire.ConsumeVarint(message)
		case protowire.Fixed64Type:
			f.value, n = protowire.ConsumeFixed64(message)
		case protowire.Fixed32Type:
			var value uint32
			value, n = protowire.ConsumeFixed32(message)
			f.value = uint64(value)
		case protowire.BytesType:
			f.bytes, n = protowire.ConsumeBytes(message)
		default:
			return errWire
		}
		if n < 0 {
			return errWire
		}
		message = message[n:]
		if err := visit(f); err != nil {
			return err
		}
	}
	return nil
}

// isChakra recognises the header with which a file starts. After an empty one, a node must follow.
func isChakra(data []byte) bool {
	header, n := protowire.ConsumeBytes(data)
	if n < 0 {
		return false
	}
	if len(header) == 0 {
		first, _ := protowire.ConsumeBytes(data[n:])
		return len(first) > 0 && new(node).decode(first) == nil
	}
	return eachField(header, func(f field) error {
		if !f.long || f.number != headerVersion && f.number != headerAttribute {
			return errWire
		}
		return nil
	}) == nil
}

// decodeNodes reads a file that isChakra.
func decodeNodes(data []byte, count *tally) ([]node, error) {
	_, start := protowire.ConsumeBytes(data)
	total := 0
	for at := start; at < len(data); total++ {
		message, n := protowire.ConsumeBytes(data[at:])
		if n < 0 || len(message) == 0 {
			return nil, fmt.Errorf("at byte %d, the file is cut short or damaged; copy it again", at)
		}
		at += n
	}
	if err := count.add(total, 0); err != nil {
		return nil, err
	}
	var nodes []node
	for at := start; at < len(data); {
		message, length := protowire.ConsumeBytes(data[at:])
		var n node
		if err := n.decode(message); err != nil {
			return nil, fmt.Errorf("at byte %d, %w; copy the file again, or convert it with a Chakra of schema 0.0.4 or later", at, err)
		}
		if err := count.add(0, len(n.control)+len(n.data)); err != nil {
			return nil, err
		}
		nodes = append(nodes, n)
		at += length
	}
	return nodes, nil
}

func (n *node) decode(message []byte) error {
	return eachField(message, func(f field) (err error) {
		switch {
		case f.number == nodeID && !f.long:
			n.id = f.value
		case f.number == nodeType && !f.long:
			n.kind = f.value
		case f.number == nodeDuration && !f.long:
			n.micros = f.value
		case f.number == nodeName && f.long:
			n.name = shortName(string(f.bytes[:min(len(f.bytes), maxName)]))
		case f.number == nodeControlDeps:
			n.control, err = appendIDs(n.control, f)
		case f.number == nodeDataDeps:
			n.data, err = appendIDs(n.data, f)
		case f.number == nodeInputs && f.long:
			err = eachField(f.bytes, func(input field) error {
				if input.number == inputValues {
					n.inputs = input.bytes
				}
				return nil
			})
		case f.number == nodeAttribute && f.long:
			err = n.decodeAttribute(f.bytes)
		case f.number <= nodeType, f.number == nodeDuration, f.number == nodeInputs, f.number == nodeAttribute:
			err = errWire
		}
		return err
	})
}

// appendIDs reads a list, packed or not.
func appendIDs(ids []uint64, f field) ([]uint64, error) {
	if !f.long {
		return append(ids, f.value), nil
	}
	for packed := f.bytes; len(packed) > 0; {
		id, n := protowire.ConsumeVarint(packed)
		if n < 0 || len(ids) > maxDependencies {
			return nil, errWire
		}
		ids, packed = append(ids, id), packed[n:]
	}
	return ids, nil
}

func (n *node) decodeAttribute(message []byte) error {
	var name, text []byte
	var a attribute
	err := eachField(message, func(f field) error {
		switch f.number {
		case attributeName:
			name = f.bytes
		case attributeString:
			text = f.bytes
		case attributeInt32, attributeSfixed32:
			a = attribute{int64(int32(f.value)), !f.long}
		case attributeSint32, attributeSint64:
			a = attribute{protowire.DecodeZigZag(f.value), !f.long}
		case attributeInt64, attributeUint32, attributeUint64, attributeFixed32, attributeFixed64, attributeSfixed64, attributeBool:
			a = attribute{int64(f.value), !f.long}
		}
		return nil
	})
	switch string(name) {
	case "is_cpu_op":
		n.onCPU = a
	case "num_ops":
		n.operations = a
	case "comm_type":
		n.collective = a
	case "comm_size":
		n.size = a
	case "comm_src":
		n.source = a
	case "comm_dst":
		n.target = a
	case "comm_tag":
		n.tag = a
	case "pg_name":
		n.group = string(text)
		if a.given {
			n.group = fmt.Sprint(a.value)
		}
	}
	return err
}
