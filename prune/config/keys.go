package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"prunectl/prune"
	"prunectl/prune/settings"
)

// PruningKey is the section that holds the pruning settings.
const PruningKey = "contextPruning"

// A keyReader fills a layer from a tree in which every key must be known. It gathers all mistakes.
type keyReader struct {
	layer *Layer
	// typed: values must have the type that OpenClaw asks for. YAML is read more loosely.
	typed   bool
	known   []string
	read    []func(*tree) error
	mistake []string
}

// mostMistakes keeps the wrong file from filling the screen.
const mostMistakes = 20

func newKeyReader(layer *Layer, typed bool, options ...Option) *keyReader {
	r := &keyReader{layer: layer, typed: typed}
	for _, setting := range settings.All {
		r.known = append(r.known, PruningKey+"."+setting.Key)
		r.read = append(r.read, func(t *tree) error { return r.readPruning(setting, t) })
	}
	for _, option := range options {
		if option.Key != "" {
			r.known = append(r.known, option.Key)
			r.read = append(r.read, func(t *tree) error { return r.readOption(option, t) })
		}
	}
	return r
}

func (r *keyReader) readOption(option Option, t *tree) error {
	if !option.IsList {
		return option.Set(r.layer, t.text, t.file)
	}
	for _, item := range t.list() {
		if item == nil || !item.isScalar() {
			return errors.New("must be a list with one " + option.Type + " in each item")
		}
		if err := option.Set(r.layer, item.text, t.file); err != nil {
			return err
		}
	}
	return nil
}

// newOwnKeyReader also knows the keys that are prunectl's own.
func newOwnKeyReader(typed bool) *keyReader {
	r := newKeyReader(NewLayer(), typed, fileOptions()...)
	r.known = append(r.known, keyPrices)
	r.read = append(r.read, r.readPrices)
	return r
}

func (r *keyReader) result() (*Layer, error) {
	if r.mistake != nil {
		return nil, &Error{message: strings.Join(r.mistake, "\n")}
	}
	return r.layer, nil
}

func (r *keyReader) fail(file, problem string) {
	if len(r.mistake) < mostMistakes {
		r.mistake = append(r.mistake, file+": "+problem)
	}
}

func (r *keyReader) readSection(section *tree, prefix string) {
	if section != nil && section.kind != objectKind {
		name := strings.TrimSuffix(prefix, ".")
		if name == "" {
			name = "the file"
		}
		r.fail(section.file, name+" must hold keys and values, such as "+r.within(prefix)[0])
		return
	}
	for _, name := range section.keys() {
		key, value := prefix+name, section.fields[name]
		i := slices.Index(r.known, key)
		switch {
		case len(r.mistake) == mostMistakes:
			return
		case strings.Contains(name, ".") && i >= 0:
			r.fail(section.file, key+" is written with a dot; nest it, one key inside the other")
		case i >= 0 && value == nil:
			if strings.HasPrefix(key, keyBudgets+".") {
				r.fail(section.file, key+" has no value; give it one or remove it")
			}
		case i >= 0:
			if err := r.read[i](value); err != nil {
				r.fail(value.file, key+" "+err.Error())
			}
		case len(r.within(key+".")) > 0:
			r.readSection(value, key+".")
		case key == "agents":
			r.fail(section.file, "unknown key agents; in YAML, "+PruningKey+" stands at the top, "+
				"without agents and defaults above it")
		default:
			file := section.file
			if value != nil {
				file = value.file
			}
			r.fail(file, "unknown key "+prefix+showKey(name)+"; the nearest valid one is "+r.nearest(prefix, name))
		}
	}
}

// showKey hides a name that is more likely a value, pasted in the wrong place, than a key.
func showKey(name string) string {
	const longestKey = 32
	if len(name) > longestKey || strings.Count(name, "-") > 3 || strings.HasPrefix(name, "sk-") {
		return "(one with a long name)"
	}
	return name
}

func (r *keyReader) within(prefix string) (keys []string) {
	for _, key := range r.known {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	return keys
}

// nearest compares a name with every part of every key, so it also finds a right name in the wrong place.
func (r *keyReader) nearest(prefix, name string) (nearest string) {
	name = strings.ToLower(name[:min(len(name), 64)])
	best := -1
	for _, key := range slices.Concat(r.within(prefix), r.known) {
		parts := strings.Split(key, ".")
		for i, part := range parts {
			distance := levenshtein.ComputeDistance(name, strings.ToLower(part))
			if len(name) > 3 && strings.Contains(strings.ToLower(part), name) {
				distance = min(distance, 1) // a name cut short
			}
			if best < 0 || distance < best {
				best, nearest = distance, strings.Join(parts[:i+1], ".")
			}
		}
	}
	return nearest
}

var yamlSwitches = map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}

func (r *keyReader) readPruning(setting settings.Setting, t *tree) error {
	if _, isList := setting.In(new(settings.Pruning)).(*settings.Patterns); isList {
		return r.readPatterns(setting, t)
	}
	if setting.Key != keyPlaceholder && firstVariable(t.text) != "" {
		r.layer.pending = append(r.layer.pending, pendingValue{setting, t})
		return nil
	}
	return r.readValue(setting, t)
}

func defaultText(setting settings.Setting) string {
	defaults := settings.Defaults()
	return setting.In(&defaults).String()
}

func (r *keyReader) readValue(setting settings.Setting, t *tree) error {
	want, text := stringKind, t.text
	switch setting.In(new(settings.Pruning)).(type) {
	case *settings.Duration:
		if _, err := prune.ParseDuration(text); err != nil {
			text = defaultText(setting)
			r.layer.warn("%s: %s.%s %v; OpenClaw silently uses %s instead", t.file, PruningKey, setting.Key, err, text)
		} else if r.typed && t.kind == numberKind {
			r.layer.warn(`%s: %s.%s is a bare number, which means minutes; write it with its unit, as in "5m"`, t.file,
				PruningKey, setting.Key)
		}
		return r.layer.SetPruning(setting, text, t.file)
	case *settings.Count, *settings.Share:
		want = numberKind
	case *settings.Switch:
		want = boolKind
		if spelled, ok := yamlSwitches[strings.ToLower(text)]; ok {
			text = spelled
		}
	}
	if t.kind != want && (r.typed || !t.isScalar()) {
		return errors.New("must be " + string(want) + ", and is " + string(t.kind))
	}
	return r.layer.SetPruning(setting, text, t.file)
}

const mostPatterns = 10_000

func (r *keyReader) readPatterns(setting settings.Setting, t *tree) error {
	if len(t.items) > mostPatterns {
		return errors.New("has more than the limit of 10,000 tool names; use * to match many at once")
	}
	names := []string{}
	for _, item := range t.list() {
		if item == nil || item.kind != stringKind ||
			t.kind != listKind && (r.typed || strings.Contains(item.text, ",")) {
			return errors.New(`must be a list of tool names, such as ["read", "web_*"]`)
		}
		names = append(names, item.text)
	}
	r.layer.pruning[setting.Key] = Sourced[[]string]{names, t.file}
	return nil
}

func resembles(name, key string) bool {
	const slips = 2
	return max(len(name)-len(key), len(key)-len(name)) <= slips &&
		levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(key)) <= slips
}
