package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// defaultsKeys are the keys that are read under agents.defaults.
var defaultsKeys = []string{
	PruningKey, "contextLimits", "contextTokens", "heartbeat", "model", "modelPolicy", "models", "params", "subagents",
}

// readOpenClaw reads an installation's own config.
func readOpenClaw(path string, env *environment) (*Layer, error) {
	root, err := readObject(path, regularFile, env)
	if err != nil {
		return nil, err
	}
	r := newKeyReader(NewLayer(), true)
	r.readOpenClaw(root)
	return r.result()
}

// readFragment reads an openclaw.json, or a piece that starts at any level of it. It may hold prunectl's own keys too.
func readFragment(path string, env *environment) (*Layer, error) {
	root, err := readObject(path, fileOrPipe, env)
	if err != nil {
		return nil, err
	}
	r := newOwnKeyReader(true)
	if engine := root.at(keyEngine); engine != nil && engine.kind == numberKind {
		r.fail(engine.file, `engine must be in quotes, as in "2026.10"`)
	}
	r.readSection(root.take(keyBudgets, keyEngine, keyPrices, keyWindow, keyExclude), "")
	r.checkSpelling(root, "", keyBudgets)
	whole := r.complete(root)
	r.readOpenClaw(whole)
	if whole.at("agents", keyBudgets) != nil || whole.at("agents", "defaults", keyBudgets) != nil {
		r.fail(path, "budgets is not read under agents; move it to the top of the file")
	}
	return r.result()
}

func readObject(path string, allowed fileKind, env *environment) (*tree, error) {
	root, err := readWithIncludes(path, allowed, env)
	switch {
	case err != nil:
		return nil, err
	case root == nil:
		return &tree{kind: objectKind, file: path}, nil
	case root.kind != objectKind:
		return nil, fileError(root.file,
			`it must be an object, such as { agents: { defaults: { contextPruning: { ttl: "1h" } } } }`)
	}
	return root, nil
}

// complete puts a fragment's keys where openclaw.json has them.
func (r *keyReader) complete(root *tree) *tree {
	if root.at("agents", "defaults") != nil {
		return root
	}
	if agents := root.take("defaults", "list", "entries"); agents != nil {
		return overlay(root, agents.under("agents"))
	}
	for _, key := range r.within(PruningKey + ".") {
		// A whole openclaw.json has tools at its top too.
		name := strings.Split(key, ".")[1]
		if root.at(PruningKey) == nil && root.at(name) != nil && name != "tools" {
			return root.under("agents", "defaults", PruningKey)
		}
	}
	keys := defaultsKeys
	if root.at("models", "providers") != nil {
		keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == "models" })
	}
	if defaults := root.take(keys...); defaults != nil {
		return overlay(root, defaults.under("agents", "defaults"))
	}
	return root
}

func (r *keyReader) readOpenClaw(root *tree) {
	r.layer.root = root
	defaults := root.at("agents", "defaults")
	r.readSection(defaults.at(PruningKey), PruningKey+".")
	r.checkSpelling(root, "", "agents.defaults."+PruningKey)
	r.checkSpelling(root.at("agents"), "agents.", "agents.defaults."+PruningKey)
	r.checkSpelling(defaults, "agents.defaults.", "agents.defaults."+PruningKey)
	if misplaced, path := findMisplaced(root, defaults); misplaced != nil {
		r.layer.warn("%s: OpenClaw does not read %s %s; move it to agents.defaults", misplaced.file, PruningKey,
			describePlace(path))
	}
}

// checkSpelling finds a key that is nearly the last part of a valid one.
func (r *keyReader) checkSpelling(section *tree, prefix, valid string) {
	if section == nil {
		return
	}
	wanted := valid[strings.LastIndex(valid, ".")+1:]
	for _, name := range section.branches() {
		if name != wanted && resembles(name, wanted) {
			r.fail(section.file, "unknown key "+prefix+name+"; the nearest valid one is "+valid)
		}
	}
}

// findMisplaced returns the first pruning section outside agents.defaults, and the way to it, innermost key first.
func findMisplaced(t, defaults *tree) (section *tree, path []string) {
	if t == nil {
		return nil, nil
	}
	if section := t.at(PruningKey); section != nil && t != defaults {
		return section, nil
	}
	for _, key := range t.branches() {
		if section, path := findMisplaced(t.fields[key], defaults); section != nil {
			return section, append(path, "."+showKey(key))
		}
	}
	for i, item := range t.items {
		if section, path := findMisplaced(item, defaults); section != nil {
			return section, append(path, fmt.Sprintf("[%d]", i))
		}
	}
	return nil, nil
}

// describePlace shows only the outer keys, as deeper ones may name people.
func describePlace(innermostFirst []string) string {
	path := slices.Clone(innermostFirst)
	slices.Reverse(path)
	shown := 2
	if len(path) > 0 && path[0] == ".agents" {
		shown = 3
	}
	place := strings.Join(path[:min(shown, len(path))], "")
	return cmp.Or(strings.Replace(place, ".", "under ", 1), "at the top of the file")
}
