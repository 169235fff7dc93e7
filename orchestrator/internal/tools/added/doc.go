// Package added tests gselab with a mechanism that brings a section of settings and a group of counters.
// It is a package of its own, so that the mechanism stays out of the generated reference tables.
package added
