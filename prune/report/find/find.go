// Package find says where a text was said, and whether the model still sees it.
//
// [Places.Search] does that for one request of one session, and [Run] for the next request of many.
package find

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/settings"
	"prunectl/prune/store"
)

// Report is the matches in many sessions.
type Report struct {
	// Sessions counts those that were searched.
	Sessions int `json:"sessions"`
	// Matches are newest first.
	Matches  []Found      `json:"matches"`
	Skipped  []store.Skip `json:"skipped"`
	Warnings []string     `json:"warnings"`

	// Summary is the answer in a sentence or two. Command shows more, and is "" without a match.
	Summary string `json:"-"`
	Command string `json:"-"`
	// Holders counts the sessions that have a match.
	Holders int `json:"-"`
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

	Name   string `json:"-"`
	found  *store.Session
	caveat string
}

// Run searches every session. Only one that holds the text is parsed.
func Run(ctx context.Context, many session.Many, text string, commands report.Commands) (*Report, error) {
	needle, filter := NewNeedle(text), many.Listing.Filter
	all, err := session.Collect(ctx, many, session.Selection{Holding: needle.isIn}, func(s *session.Session) (found []Found) {
		made := s.Next(realSettings(s), nil)
		holder := &Session{s.ID(), s.Found.Key, s.Found.Path, report.ReleaseOf(s.Config), s.Found.Name(), s.Found, report.Caveat(s, made.Model, true)}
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
	r := &Report{Sessions: all.Read, Matches: []Found{}, Skipped: all.Skipped, Warnings: all.Warnings, Problem: all.Problem()}
	for _, found := range all.Results {
		r.Matches, r.Holders = append(r.Matches, found...), r.Holders+min(1, len(found))
	}
	slices.SortStableFunc(r.Matches, func(a, b Found) int { return cmp.Compare(b.millis(), a.millis()) })
	if len(r.Matches) == 0 {
		r.Summary = r.whyNone(filter, len(many.Listing.Filtered))
	} else {
		r.answer(commands)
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

func (r *Report) whyNone(filter store.Filter, unread int) string {
	if filter.IsSet() {
		return "No message within these filters holds that text, in " + phrase.Int(r.Sessions) + " of " +
			phrase.Count(r.Sessions+unread, "session") + ". Try without them."
	}
	return "No message in " + phrase.Count(r.Sessions, "session") + " holds that text. Fewer words may find it, as line breaks and spacing count."
}

func (m *Match) millis() int64 {
	if m.Time == nil {
		return 0
	}
	return m.Time.UnixMilli()
}

// answer speaks of one session, since each has a context of its own: that of the newest match, unless it has ended and another has not.
func (r *Report) answer(commands report.Commands) {
	holder := r.Matches[max(0, slices.IndexFunc(r.Matches, func(f Found) bool { return !f.Session.found.Ended }))].Session
	var its []*Match
	for i := range r.Matches {
		if r.Matches[i].Session == holder {
			its = append(its, &r.Matches[i].Match)
		}
	}
	telling := Telling(its)
	r.Summary = Answer(telling)
	if telling.lostTo.Prunes() && holder.caveat != "" {
		r.Summary = holder.caveat + " " + r.Summary
	}
	if r.Holders > 1 {
		r.Summary += " " + r.amongOthers(holder, telling)
	}
	r.Command = commands.On("simulate", holder.found, "--line="+strconv.Itoa(telling.Line))
	if telling.Fate == report.Compacted || telling.Fate == report.Ended {
		r.Command = commands.On("replay", holder.found)
	}
}

// amongOthers names the session that the answer is about, and another that still sends a text which this one does not.
func (r *Report) amongOthers(holder *Session, telling *Match) string {
	which := "the latest"
	if holder != r.Matches[0].Session {
		which = "the latest live one"
	}
	text := "That is in " + store.ShortID(holder.ID) + ", " + which + " of " + phrase.Count(r.Holders, "session") + " to hold it."
	if i := slices.IndexFunc(r.Matches, func(f Found) bool { return f.Fate == report.Kept }); i >= 0 && telling.Fate != report.Kept {
		text += " In " + store.ShortID(r.Matches[i].Session.ID) + " the model still sees it."
	}
	return text
}
