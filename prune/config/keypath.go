package config

import (
	"slices"
	"strconv"
	"strings"
)

// A keyPath is a place in openclaw.json.
type keyPath []step

// A step is a key, or with inList a position.
type step struct {
	name   string
	inList bool
}

func keys(names ...string) keyPath { return keyPath{}.then(names...) }

func (p keyPath) then(names ...string) keyPath {
	longer := slices.Grow(slices.Clip(p), len(names))
	for _, name := range names {
		longer = append(longer, step{name: name})
	}
	return longer
}

func (p keyPath) item(i int) keyPath { return append(slices.Clip(p), step{strconv.Itoa(i), true}) }

func (p keyPath) entersList() bool {
	return slices.ContainsFunc(p, func(s step) bool { return s.inList })
}

func (p keyPath) names() (names []string) {
	for _, s := range p {
		names = append(names, s.name)
	}
	return names
}

// String writes the path as openclaw config set takes it.
func (p keyPath) String() string {
	var text strings.Builder
	for _, s := range p {
		switch {
		case s.inList:
			text.WriteString("[" + s.name + "]")
		case strings.ContainsAny(s.name, `.[]/\" `):
			text.WriteString("[" + strconv.Quote(s.name) + "]")
		default:
			text.WriteString("." + s.name)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}
