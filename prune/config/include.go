package config

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"prunectl/prune/internal/paths"
)

const (
	includeKey       = "$include"
	includeRootsName = "OPENCLAW_INCLUDE_ROOTS"
	maxIncludeDepth  = 10
	maxIncludedFiles = 1000
	// maxBrackets bounds the nesting, as the JSON5 library recurses without a limit.
	maxBrackets = 100_000
)

var json5Limit = sizeLimit{1 << 20, "1 MiB for a config with its includes"}

// An includer reads a JSON5 file and those that it includes. The limits hold for them all together.
type includer struct {
	// folder is the config's own. An include must lie in it or in one of $OPENCLAW_INCLUDE_ROOTS.
	folder string
	roots  []string

	files, bytes, brackets int
}

func readWithIncludes(path string, allowed fileKind, env *environment) (*tree, error) {
	in := &includer{folder: filepath.Dir(path)}
	for _, root := range append(filepath.SplitList(env.lookup(includeRootsName)), in.folder) {
		root = paths.ExpandHome(strings.TrimSpace(root), paths.Home(env.own))
		if root != "" {
			in.roots = append(in.roots, paths.Real(root))
		}
	}
	return in.read(path, allowed, 0)
}

func (in *includer) read(path string, allowed fileKind, depth int) (*tree, error) {
	text, err := readText(path, allowed, sizeLimit{json5Limit.bytes - in.bytes, json5Limit.text})
	if err != nil {
		return nil, err
	}
	in.bytes += len(text)
	in.brackets += bytes.Count(text, []byte("[")) + bytes.Count(text, []byte("{"))
	if in.brackets > maxBrackets {
		return nil, fileError(path, "it has more than the limit of 100,000 opening brackets for a config with its "+
			"includes; check that this is the right file")
	}
	root, err := parseJSON5(text, path)
	if err != nil || !bytes.ContainsAny(text, `$\`) {
		return root, err
	}
	return in.expand(root, depth)
}

func (in *includer) expand(t *tree, depth int) (_ *tree, err error) {
	if t == nil {
		return nil, nil
	}
	for i, item := range t.items {
		t.items[i], err = in.expand(item, depth)
		if err != nil {
			return nil, err
		}
	}
	include := t.fields[includeKey]
	delete(t.fields, includeKey)
	for _, key := range t.branches() {
		t.fields[key], err = in.expand(t.fields[key], depth)
		if err != nil {
			return nil, err
		}
	}
	var included *tree
	for _, name := range include.list() {
		next, err := in.include(t.file, name, depth+1)
		if err != nil {
			return nil, err
		}
		included = join(included, next)
	}
	if included != nil && len(t.fields) == 0 {
		return included, nil
	}
	return join(included, t), nil
}

func (in *includer) include(from string, name *tree, depth int) (*tree, error) {
	in.files++
	switch {
	case name == nil || name.kind != stringKind:
		return nil, fileError(from, "$include must be a path or a list of paths")
	case depth > maxIncludeDepth:
		return nil, fileError(from, "$include goes deeper than the limit of 10 levels; "+
			"look for files that include each other")
	case in.files > maxIncludedFiles:
		return nil, fileError(from, "$include reads more than the limit of 1,000 files; "+
			"look for files that include each other")
	}
	path := name.text
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(from), path)
	}
	target := paths.Real(path)
	if _, err := os.Stat(target); err != nil {
		return nil, fileError(from, "$include names a file that cannot be found; give its path relative to this file")
	}
	holdsTarget := func(root string) bool {
		relative, err := filepath.Rel(root, target)
		return err == nil && filepath.IsLocal(relative)
	}
	if !slices.ContainsFunc(in.roots, holdsTarget) {
		return nil, fileError(from, "$include names a file outside %s; move it inside, or set %s as the gateway has it",
			in.folder, includeRootsName)
	}
	return in.read(path, regularFile, depth)
}

// join merges objects key by key and strings lists together. Otherwise the later value wins.
// It reuses the earlier tree, so that many includes cost no more than their size.
func join(earlier, later *tree) *tree {
	if earlier == nil || later == nil || earlier.kind != later.kind || later.isScalar() {
		return later
	}
	earlier.file = later.file
	earlier.items = append(earlier.items, later.items...)
	for key, field := range later.fields {
		earlier.fields[key] = join(earlier.fields[key], field)
	}
	return earlier
}
