package config

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/settings"
)

// Sourced is a value and where it came from. Its source is empty while it is unset.
type Sourced[T any] struct {
	Value  T      `json:"value"`
	Source string `json:"source"`
}

// IsSet reports whether anything gave the value.
func (s Sourced[T]) IsSet() bool { return s.Source != "" }

func (s *Sourced[T]) overrideWith(later Sourced[T]) {
	if later.IsSet() {
		*s = later
	}
}

// Sources other than a file.
const (
	SourceFlag    = "flag"
	SourceDefault = "default"
	SourceSmart   = "smart default"
	// SourcePreview is the source of a mode that is on only for the sake of a preview.
	SourcePreview = "preview"
	// SourceAssumed is the source of a guess.
	SourceAssumed    = "assumed"
	SourceTranscript = "the transcript"
	SourceRecord     = "session record"
	SourceOverflow   = "stated by an overflow"
	SourceModel      = "model default"
	SourceBills      = "from the bills"
)

// Layer is what one file, or the command line, sets.
type Layer struct {
	Budgets Budgets

	// pruning holds valid text for each setting, by key. Only a list has more or less than one.
	pruning map[string]Sourced[[]string]
	pending []pendingValue
	// ttlAssumed: the ttl is a ${NAME} that is not set here.
	ttlAssumed bool

	engine         Sourced[*prune.Release] // nil means auto
	window         Sourced[int]
	auth           Sourced[Auth]
	model          Sourced[prune.Model]
	cacheLife      Sourced[time.Duration]
	resultMaxChars Sourced[int]
	openClawFile   string
	prices         priceList
	recordedOnly   bool
	exclude        []string

	// root is the file, if it has the shape of openclaw.json.
	root     *tree
	warnings []string
}

// NewLayer returns a layer that sets nothing.
func NewLayer() *Layer { return &Layer{pruning: map[string]Sourced[[]string]{}, prices: priceList{}} }

func (l *Layer) warn(format string, args ...any) {
	l.warnings = append(l.warnings, fmt.Sprintf(format, args...))
}

func (l *Layer) isEmpty() bool {
	return len(l.pruning)+len(l.pending)+len(l.exclude)+len(l.prices)+len(l.warnings) == 0 && l.Budgets == Budgets{} &&
		!l.engine.IsSet() && !l.window.IsSet() && !l.resultMaxChars.IsSet() && !describesGateway(l.root)
}

// SetPruning sets a pruning setting, or adds to it if it is a list.
func (l *Layer) SetPruning(setting settings.Setting, text, source string) error {
	value := setting.In(new(settings.Pruning))
	if err := value.Set(text); err != nil {
		return err
	}
	texts := []string{text}
	if _, isList := value.(*settings.Patterns); isList {
		texts = slices.Concat(l.pruning[setting.Key].Value, texts)
	}
	l.pruning[setting.Key] = Sourced[[]string]{texts, source}
	return nil
}

// merge lets later layers win, key by key.
func merge(layers []*Layer) *Layer {
	all := NewLayer()
	for _, l := range layers {
		maps.Copy(all.pruning, l.pruning)
		maps.Copy(all.prices, l.prices)
		all.recordedOnly = all.recordedOnly || l.recordedOnly
		if l.pruning[settings.KeyTTL].IsSet() {
			all.ttlAssumed = l.ttlAssumed
		}
		all.engine.overrideWith(l.engine)
		all.window.overrideWith(l.window)
		all.auth.overrideWith(l.auth)
		all.model.overrideWith(l.model)
		all.cacheLife.overrideWith(l.cacheLife)
		all.resultMaxChars.overrideWith(l.resultMaxChars)
		all.Budgets.overrideWith(l.Budgets)
		all.warnings = append(all.warnings, l.warnings...)
	}
	return all
}

func rootsOf(layers []*Layer) (roots []*tree) {
	for _, l := range layers {
		if l.root != nil {
			roots = append(roots, l.root)
		}
	}
	return roots
}

// mergedRoot returns openclaw.json as it would be with the later files written into it.
func mergedRoot(layers []*Layer) (merged *tree) {
	for _, root := range rootsOf(layers) {
		merged = overlay(merged, root)
	}
	return merged
}
