// Package dissector holds the Wireshark plug-in for the frames of docs/reference/wire-format.md.
package dissector

import _ "embed" // for Lua

// Lua is the plug-in's source.
//
//go:embed gse.lua
var Lua string
