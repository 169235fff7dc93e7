package clabfile

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	plainName = regexp.MustCompile(`^[a-z]{1,12}[0-9]{1,5}$`)
	notInSlug = regexp.MustCompile(`[^a-z0-9]+`)
)

// NodeName returns what containerlab calls a node: its own name if that is like "leaf0".
func NodeName(name string, id int) string {
	if plainName.MatchString(name) {
		return name
	}
	return fmt.Sprintf("node-%d", id)
}

// Slug returns a lab's name in a form that is safe in Docker, YAML and paths.
func Slug(lab string) string {
	const longest = 20
	slug := notInSlug.ReplaceAllString(strings.ToLower(lab), "-")
	if slug = strings.Trim(slug[:min(len(slug), longest)], "-"); slug == "" {
		return "lab"
	}
	return slug
}
