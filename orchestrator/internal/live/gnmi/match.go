package gnmi

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	pb "github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	maxPaths    = 256
	maxElements = 32

	anyElement  = "*"
	anyElements = "..."
)

var origins = []string{"", "openconfig", "gselab"}

// pattern is a requested path with its prefix. It names every leaf below it.
type pattern []*pb.PathElem

func patternsOf(prefix *pb.Path, paths []*pb.Path, encoding pb.Encoding) ([]pattern, error) {
	if len(paths) == 0 || len(paths) > maxPaths {
		return nil, status.Errorf(codes.InvalidArgument, "the request has %d paths; give from 1 to %d", len(paths), maxPaths)
	}
	var patterns []pattern
	for _, path := range paths {
		for _, part := range []*pb.Path{prefix, path} {
			if !slices.Contains(origins, part.GetOrigin()) {
				return nil, status.Errorf(codes.NotFound, "there is no origin %.40q; use openconfig, gselab or none", part.GetOrigin())
			}
			if len(part.GetElem()) == 0 && len(part.GetElement()) > 0 { //nolint:staticcheck // or it would pass for the root
				return nil, status.Error(codes.InvalidArgument, "a path has only the obsolete field element; use elem")
			}
		}
		if depth := len(prefix.GetElem()) + len(path.GetElem()); depth > maxElements {
			return nil, status.Errorf(codes.InvalidArgument, "a path has %d elements; the limit is %d", depth, maxElements)
		}
		patterns = append(patterns, slices.Concat(prefix.GetElem(), path.GetElem()))
	}
	return patterns, checkEncoding(encoding)
}

func (p pattern) pick(leaves []*pb.Update) (picked []*pb.Update) {
	for _, leaf := range leaves {
		if p.covers(leaf.GetPath().GetElem()) {
			picked = append(picked, leaf)
		}
	}
	return picked
}

func (p pattern) covers(path []*pb.PathElem) bool {
	// Bit i says that the pattern so far can stand for the first i elements.
	reach := uint64(1)
	for _, want := range p {
		var next uint64
		for i := range len(path) + 1 {
			switch {
			case reach>>i&1 == 0:
			case want.GetName() == anyElements:
				next |= ^uint64(0) << i
			case i < len(path) && fits(want, path[i]):
				next |= 2 << i
			}
		}
		reach = next
	}
	return reach != 0
}

func fits(want, have *pb.PathElem) bool {
	name := want.GetName()
	if _, bare, hasModule := strings.Cut(name, ":"); hasModule {
		name = bare
	}
	if name != anyElement && name != have.GetName() {
		return false
	}
	for key, value := range want.GetKey() {
		if had, ok := have.GetKey()[key]; !ok || value != anyElement && value != had {
			return false
		}
	}
	return true
}

func (p pattern) String() string {
	var text strings.Builder
	for _, element := range p {
		text.WriteString("/" + element.GetName())
		for _, key := range slices.Sorted(maps.Keys(element.GetKey())) {
			fmt.Fprintf(&text, "[%s=%s]", key, element.GetKey()[key])
		}
	}
	return text.String()
}
