// Package find says where a text was said, and whether the model still sees it.
//
// [Places.Search] does that for one request of one session, and [Run] for the next request of many.
package find

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"prunectl/prune"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/settings"
	"prunectl/prune/store"
)

// Report is the matches in many sessions.
type Report struct {
	// Sessions counts those that were searched, and Excluded those that --exclude left out.
	Sessions int `json:"sessions"`
	Excluded int `json:"excluded"`
	// Matches are newest first.
	Matches  []Found      `json:"matches"`
	Skipped  []store.Skip `json:"skipped"`
	Warnings []string     `json:"warnings"`

	// Text is what was searched for.
	Text string `json:"-"`
	// Best is the match that answers for them all, and Command shows more of it. They are empty without a match.
	Best    *Found `json:"-"`
	Command string `json:"-"`
	// Holders counts the sessions that have a match.
	Holders int `json:"-"`
	// IsFiltered: filters narrowed the search, and kept it from Unread sessions.
	IsFiltered bool `json:"-"`
	Unread     int  `json:"-"`
	// Problem says what could not be searched, if anything.
	Problem error `json:"-"`
}

// Found is a match and its session.
type Found struct {
	Session *Session `json:"session"`
	Match
}

// Session names a session that has a match.
type Session struct {
	ID   string `json:"id"`
	Key  string `json:"key"`
	Path string `json:"path"`
	report.Release

	Name report.Name `json:"-"`
	// Obstacle is why OpenClaw would not prune its Model as the matches show.
	Model    prune.Model     `json:"-"`
	Obstacle report.Obstacle `json:"-"`
	found    *store.Session
}

// Run searches every session. Only one that holds the text is parsed.
func Run(ctx context.Context, many session.Many, text string, commands report.Commands) (*Report, error) {
	needle, filter := NewNeedle(text), many.Listing.Filter
	selection := session.Selection{Holding: needle.isIn}
	all, err := session.Collect(ctx, many, selection, func(s *session.Session) (found []Found) {
		made := s.Next(realSettings(s), nil)
		holder := &Session{
			ID: s.ID(), Key: s.Found.Key, Path: s.Found.Path, Release: report.ReleaseOf(s.Config), found: s.Found,
			Name: report.NameOf(s), Model: made.Model, Obstacle: report.ObstacleOf(s, made.Model, true),
		}
		for _, match := range NewPlaces(s, made, made.Engine.Items()).Search(needle) {
			if filter.Holds(match.millis()) {
				found = append(found, Found{holder, match})
			}
		}
		slices.Reverse(found)
		return found
	})
	if err != nil {
		return nil, err
	}
	r := &Report{
		Sessions: all.Read, Excluded: all.Excluded, Matches: []Found{}, Skipped: all.Skipped, Warnings: all.Warnings,
		Text: text, IsFiltered: filter.IsSet(), Unread: len(many.Listing.Filtered), Problem: all.Problem(),
	}
	for _, found := range all.Results {
		r.Matches = append(r.Matches, found...)
		r.Holders += min(1, len(found))
	}
	slices.SortStableFunc(r.Matches, func(a, b Found) int { return cmp.Compare(b.millis(), a.millis()) })
	if len(r.Matches) > 0 {
		r.pickBest(commands)
	}
	return r, nil
}

// realSettings preview no prune on a provider that OpenClaw never prunes, unless a flag asks for that.
func realSettings(s *session.Session) settings.Pruning {
	pruning := s.Config.Settings
	if s.Config.Preview && !s.Config.Eligible(s.Config.Model) && !s.Config.IsFlag(settings.KeyMode) {
		pruning.Mode = settings.ModeOff
	}
	return pruning
}

// IsBest reports whether a match is the one that answers for them all.
func (r *Report) IsBest(f Found) bool { return f.Session == r.Best.Session && f.Line == r.Best.Line }

// IsInNoRequest reports whether a match went with its whole history, so that only a replay can show more of it.
func (m *Match) IsInNoRequest() bool { return m.Fate == report.Compacted || m.Fate == report.Ended }

func (m *Match) millis() int64 {
	if m.Time == nil {
		return 0
	}
	return m.Time.UnixMilli()
}

// pickBest looks at one session, since each has a context of its own: that of the newest match, unless it has ended
// and another has not.
func (r *Report) pickBest(commands report.Commands) {
	isLive := func(f Found) bool { return !f.Session.found.Ended }
	holder := r.Matches[max(0, slices.IndexFunc(r.Matches, isLive))].Session
	var its []*Match
	for i := range r.Matches {
		if r.Matches[i].Session == holder {
			its = append(its, &r.Matches[i].Match)
		}
	}
	r.Best = &Found{holder, *BestMatch(its)}
	r.Command = commands.On("simulate", holder.found, "--line="+strconv.Itoa(r.Best.Line))
	if r.Best.IsInNoRequest() {
		r.Command = commands.On("replay", holder.found)
	}
}
