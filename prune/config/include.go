package config

import (
	"path/filepath"
)

const (
	includeKey       = "$include"
	maxIncludeDepth  = 10
	maxIncludedFiles = 1000
)

// An includer reads a JSON5 file and those that it includes.
type includer struct {
	// folder is the config's own, which no include may leave.
	folder string
	files  int
}

func (in *includer) read(path string, depth int) (*tree, error) {
	root, err := readJSON5(path)
	if err != nil {
		return nil, err
	}
	return in.expand(root, depth)
}

func (in *includer) expand(t *tree, depth int) (_ *tree, err error) {
	if t == nil {
		return nil, nil
	}
	for i, item := range t.items {
		if t.items[i], err = in.expand(item, depth); err != nil {
			return nil, err
		}
	}
	include := t.fields[includeKey]
	delete(t.fields, includeKey)
	for _, key := range t.keys() {
		if t.fields[key], err = in.expand(t.fields[key], depth); err != nil {
			return nil, err
		}
	}
	var included *tree
	for _, name := range include.list() {
		next, err := in.include(t.file, name, depth+1)
		if err != nil {
			return nil, err
		}
		included = overlay(included, next)
	}
	if included != nil && len(t.fields) == 0 {
		return included, nil
	}
	return overlay(included, t), nil
}

func (in *includer) include(from string, name *tree, depth int) (*tree, error) {
	switch in.files++; {
	case name == nil || name.kind != stringKind:
		return nil, fileError(from, "$include must be a path or a list of paths")
	case depth > maxIncludeDepth:
		return nil, fileError(from, "$include goes deeper than the limit of 10 levels; look for files that include each other")
	case in.files > maxIncludedFiles:
		return nil, fileError(from, "$include reads more than the limit of 1,000 files; look for files that include each other")
	}
	path := name.text
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(from), path)
	}
	target, err := realPath(path)
	if err != nil {
		return nil, fileError(from, "$include names a file that cannot be found; give its path relative to this file")
	}
	folder, _ := realPath(in.folder) // The config itself was just read from there.
	if relative, err := filepath.Rel(folder, target); err != nil || !filepath.IsLocal(relative) {
		return nil, fileError(from, "$include names a file outside %s, which OpenClaw refuses; move it inside", in.folder)
	}
	return in.read(path, depth)
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
