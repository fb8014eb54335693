package config

import (
	"maps"
	"path"
	"slices"
	"strings"

	"prunectl/prune/settings"
)

// A value that came out of a ${NAME} may be a secret, and the settings reach every report. So they take one only
// if it is a valid duration, number, switch or mode. Text stays as it was written.

const (
	keyPlaceholder = "hardClear.placeholder"
	keyAllow       = "tools.allow"
)

// A pendingValue is a pruning setting that holds a ${NAME}, and waits for an installation's environment.
type pendingValue struct {
	setting settings.Setting
	written *tree
}

// withVariables returns the layer as it reads in an environment.
func (l *Layer) withVariables(env *environment) (*Layer, error) {
	if len(l.pending) == 0 {
		return l, nil
	}
	expanded := *l
	expanded.pruning, expanded.warnings, expanded.pending = maps.Clone(l.pruning), slices.Clone(l.warnings), nil
	r := newKeyReader(&expanded, false)
	for _, p := range l.pending {
		value := &tree{kind: stringKind, text: env.expand(p.written.text), file: p.written.file}
		key := PruningKey + "." + p.setting.Key
		variable := firstVariable(p.written.text)
		isUnset := env.expand(variable) == variable
		switch {
		case isUnset && p.setting.Key == settings.KeyTTL:
			expanded.warn("%s: %s is %s, which is not set, so %s is assumed; set it as the gateway has it, "+
				"or give --ttl",
				value.file, key, variable, defaultText(p.setting))
			expanded.pruning[p.setting.Key] = Sourced[[]string]{[]string{defaultText(p.setting)}, value.file}
			expanded.ttlAssumed = true
		case isUnset:
			r.fail(value.file, key+" is "+variable+", which is not set; set it as the gateway has it")
		default:
			if err := r.readValue(p.setting, value); err != nil {
				r.fail(value.file, key+", from "+variable+", "+err.Error())
			}
		}
	}
	return r.result()
}

// hideVariables notes what the settings that stay as written really stand for.
func (c *Config) hideVariables() {
	if given := c.pruning[keyPlaceholder]; given.IsSet() && c.env.expand(given.Value[0]) != given.Value[0] {
		c.warn("%s: %s.%s holds %s, which may be a secret, so it is shown and measured as written; "+
			"give the text with --placeholder for exact sizes",
			given.Source, PruningKey, keyPlaceholder, firstVariable(given.Value[0]))
	}
	c.hiddenTools = map[string][]string{}
	onlyStarIsSpecial := strings.NewReplacer(`\`, `\\`, "[", `\[`, "?", `\?`)
	for _, key := range []string{keyAllow, settings.KeyDeny} {
		seen := map[string]bool{}
		for _, written := range c.pruning[key].Value {
			if seen[written] {
				continue
			}
			seen[written] = true
			if pattern := c.env.expand(written); pattern != written {
				c.hiddenTools[key] = append(c.hiddenTools[key], onlyStarIsSpecial.Replace(normalName(pattern)))
			}
		}
	}
}

// toolsBehind returns those of a session's tools that a setting's hidden patterns match. Their names are in the
// transcript, so listing them gives the patterns their effect and gives nothing away.
func (c *Config) toolsBehind(key string, s *Session) (tools []string) {
	if len(c.hiddenTools[key]) == 0 || s.Tools == nil {
		return nil
	}
	for _, tool := range slices.Compact(slices.Sorted(s.Tools)) {
		matches := func(pattern string) bool {
			matched, _ := path.Match(pattern, normalName(tool)) // The pattern was escaped.
			return matched
		}
		if slices.ContainsFunc(c.hiddenTools[key], matches) && !slices.Contains(c.pruning[key].Value, tool) {
			tools = append(tools, tool)
		}
	}
	return tools
}

// asWritten takes the names from toolsBehind out of settings again.
func (r *Resolved) asWritten(s settings.Pruning) settings.Pruning {
	without := func(key string, patterns []string) []string {
		return slices.DeleteFunc(slices.Clone(patterns), func(name string) bool {
			return slices.Contains(r.toolsBehind[key], name)
		})
	}
	s.Allow, s.Deny = without(keyAllow, s.Allow), without(settings.KeyDeny, s.Deny)
	return s
}

func normalName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
