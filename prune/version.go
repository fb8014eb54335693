package prune

import (
	"fmt"
	"slices"
	"strings"
)

// Version is the year, month and number of an OpenClaw release. The zero value is no version.
type Version [3]int

// The releases that the rules have been held against.
var (
	July      = Version{2026, 7, 1}
	September = Version{2026, 9, 6}
)

// Engines has the version that each family of releases stands for when only its year and month are given.
var Engines = []Version{July, {2026, 8, 2}, September, {2026, 11, 10}}

// ParseVersion reads a version such as 2026.9.6, v2026.9.6-beta.1 or 2026.9.
func ParseVersion(text string) (v Version, ok bool) {
	parts, _ := fmt.Sscanf(strings.TrimPrefix(strings.TrimSpace(text), "v"), "%d.%d.%d", &v[0], &v[1], &v[2])
	if parts < 2 || v[0] < 2025 || v[0] > 9999 || v[1] < 1 || v[1] > 12 || v[2] < 0 {
		return Version{}, false
	}
	if parts == 3 {
		return v, true
	}
	for _, engine := range Engines {
		if engine[0] == v[0] && engine[1] == v[1] {
			return engine, true
		}
	}
	return Version{v[0], v[1], 1}, true
}

// Before reports whether v is the older.
func (v Version) Before(other Version) bool { return slices.Compare(v[:], other[:]) < 0 }

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// MarshalText writes the version as OpenClaw does.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }
