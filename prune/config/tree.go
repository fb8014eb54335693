package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
)

type kind string

const (
	objectKind kind = "an object"
	listKind   kind = "a list"
	stringKind kind = "a string"
	numberKind kind = "a number"
	boolKind   kind = "true or false"
)

// A tree is a JSON5 or YAML value, and the file that it came from. Null is a nil tree.
type tree struct {
	kind   kind
	text   string
	items  []*tree
	fields map[string]*tree
	file   string
}

// newTree takes what either library decodes into an empty interface.
func newTree(decoded any, file string) *tree {
	t := &tree{file: file}
	switch value := decoded.(type) {
	case nil:
		return nil
	case map[string]any:
		t.kind, t.fields = objectKind, make(map[string]*tree, len(value))
		for key, field := range value {
			t.fields[key] = newTree(field, file)
		}
	case map[any]any:
		named := make(map[string]any, len(value))
		for key, field := range value {
			named[fmt.Sprint(key)] = field
		}
		return newTree(named, file)
	case []any:
		t.kind = listKind
		for _, item := range value {
			t.items = append(t.items, newTree(item, file))
		}
	case float64:
		t.kind, t.text = numberKind, strconv.FormatFloat(value, 'f', -1, 64)
	case int:
		t.kind, t.text = numberKind, strconv.Itoa(value)
	case bool:
		t.kind, t.text = boolKind, strconv.FormatBool(value)
	default:
		t.kind, t.text = stringKind, fmt.Sprint(value)
	}
	return t
}

// at follows a path of keys, and returns nil where it ends early.
func (t *tree) at(path ...string) *tree {
	for _, key := range path {
		if t == nil {
			return nil
		}
		t = t.fields[key]
	}
	return t
}

func (t *tree) String() string {
	if t == nil {
		return ""
	}
	return t.text
}

func (t *tree) keys() []string {
	if t == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(t.fields))
}

// list returns the items of a list, or a lone value as a list of one.
func (t *tree) list() []*tree {
	switch {
	case t == nil:
		return nil
	case t.kind == listKind:
		return t.items
	}
	return []*tree{t}
}

// overlay merges objects key by key. Otherwise the later value wins.
func overlay(earlier, later *tree) *tree {
	if earlier == nil || later == nil || earlier.kind != objectKind || later.kind != objectKind {
		return later
	}
	merged := &tree{kind: objectKind, fields: maps.Clone(earlier.fields), file: later.file}
	for key, field := range later.fields {
		merged.fields[key] = overlay(merged.fields[key], field)
	}
	return merged
}

func (t *tree) isScalar() bool { return t.kind != objectKind && t.kind != listKind }

// branches returns the keys that hold an object or a list, in order.
func (t *tree) branches() (keys []string) {
	for key, field := range t.fields {
		if field != nil && !field.isScalar() {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// take removes some keys from an object, and returns them as an object of their own, or nil if it has none of them.
func (t *tree) take(keys ...string) (taken *tree) {
	for _, key := range keys {
		field, found := t.fields[key]
		if !found {
			continue
		}
		if taken == nil {
			taken = &tree{kind: objectKind, fields: map[string]*tree{}, file: t.file}
		}
		taken.fields[key] = field
		delete(t.fields, key)
	}
	return taken
}

// under returns an object that holds the tree at a path of keys.
func (t *tree) under(path ...string) *tree {
	for _, key := range slices.Backward(path) {
		t = &tree{kind: objectKind, fields: map[string]*tree{key: t}, file: t.file}
	}
	return t
}
