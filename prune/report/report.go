// Package report has what the reports of several commands share. Each command has a package below it.
//
// A report is plain data, finished when it is returned: nothing that shows it reads a file or computes a figure.
package report

import (
	"cmp"
	"math"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/session"
	"prunectl/prune/settings"
)

// Release says which release a report models.
type Release struct {
	Engine  string             `json:"engine,omitempty"`
	Release config.ReleaseInfo `json:"release,omitzero"`
}

// ReleaseOf describes the release of some settings.
func ReleaseOf(resolved *config.Resolved) Release {
	return Release{resolved.Release.Value.Name, resolved.ReleaseInfo()}
}

// Header says which session a report is on, and what it assumed.
type Header struct {
	Release
	Session Identity `json:"session"`
	Window  Window   `json:"window"`
	// Preview: pruning is shown as if it were on and the provider eligible.
	Preview          bool `json:"preview"`
	ProviderEligible bool `json:"providerEligible"`
	// Runtime is the other runtime that the session runs in, or "".
	Runtime string `json:"-"`
}

// Identity names a session and its model.
type Identity struct {
	ID       string `json:"id"`
	Key      string `json:"key"`
	Path     string `json:"path"`
	Provider string `json:"provider"`
	Model    string `json:"model"`
	Name     Name   `json:"-"`
}

// Window is a context window and where its size came from.
type Window struct {
	Tokens int    `json:"tokens"`
	Source string `json:"source"`
}

// HeaderOf describes a session as it is on a model.
func HeaderOf(s *session.Session, model prune.Model) Header {
	window := s.Window(model)
	return Header{
		Release:          ReleaseOf(s.Config),
		Session:          Identity{s.ID(), s.Found.Key, s.Found.Path, model.Provider, model.ID, NameOf(s)},
		Window:           Window{window.Value, window.Source},
		Preview:          s.Config.Preview && s.Config.Runtime == "",
		ProviderEligible: s.Config.Eligible(model),
		Runtime:          s.Config.Runtime,
	}
}

// Model is the model that the header names.
func (h *Header) Model() prune.Model {
	return prune.Model{Provider: h.Session.Provider, ID: h.Session.Model}
}

// Obstacle is why OpenClaw would not prune as a preview shows.
type Obstacle uint8

// The obstacles.
const (
	NoObstacle Obstacle = iota
	ModelNeverPruned
	// ModeNotSet: the model is pruned only once the mode is set, and nothing shows that it is.
	ModeNotSet
)

// ObstacleOf says what stands in the way of a report on a model. pruned says whether the report shows a prune.
func ObstacleOf(s *session.Session, model prune.Model, pruned bool) Obstacle {
	switch {
	case !s.Config.Preview || model.ID == "" || s.Config.Runtime != "":
	case !s.Config.Eligible(model):
		return ModelNeverPruned
	case pruned && s.Config.Sources[settings.KeyMode] == config.SourcePreview:
		return ModeNotSet
	}
	return NoObstacle
}

// Size is how full a context is.
type Size struct {
	Chars int     `json:"chars"`
	Ratio float64 `json:"ratio"`
	// PromptTokens estimates the bill. It is nil when there is no usage on record.
	PromptTokens *int `json:"promptTokens"`
}

// SizesOf measures a request before its stages and after them.
func SizesOf(made *session.SimulatedRequest) (before, after Size) {
	size := func(chars int) Size { return Size{Chars: chars, Ratio: prune.Ratio(chars, made.Route.WindowTokens)} }
	before, after = size(made.Before.Chars), size(made.AfterChars)
	if prompt := made.Prompt; prompt != nil {
		before.PromptTokens = new(int(math.Round(prompt.Before)))
		after.PromptTokens = new(int(math.Round(prompt.After)))
	}
	return before, after
}

// ToolCount is a number that belongs to a tool.
type ToolCount struct {
	Tool  string `json:"tool"`
	Count int    `json:"count"`
}

// Rank lists counts by tool, highest first.
func Rank(byTool map[string]int) []ToolCount {
	counts := make([]ToolCount, 0, len(byTool))
	for tool, count := range byTool {
		counts = append(counts, ToolCount{tool, count})
	}
	slices.SortFunc(counts, func(a, b ToolCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Tool, b.Tool))
	})
	return counts
}

// Largest returns the n items with the largest size, largest first. Of equals, the earlier comes first.
func Largest[T any](items []T, n int, size func(*T) int) []*T {
	largest := make([]*T, 0, n+1)
	for i := range items {
		item, at := &items[i], len(largest)
		for at > 0 && size(largest[at-1]) < size(item) {
			at--
		}
		if at < n {
			largest = slices.Insert(largest, at, item)
			largest = largest[:min(n, len(largest))]
		}
	}
	return largest
}

// ShareOf is a part of a whole, or 0 of nothing.
func ShareOf[N int | float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Time returns a moment in Unix milliseconds as a report has it, or nil for 0.
func Time(millis int64) *time.Time {
	if millis == 0 {
		return nil
	}
	return new(time.UnixMilli(millis).UTC())
}
