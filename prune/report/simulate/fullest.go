package simulate

import (
	"context"
	"slices"

	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/store"
)

// nearlyEmpty is the share of the window below which a session has nothing to show.
const nearlyEmpty = 0.05

// Fuller is another session, which has more to show.
type Fuller struct {
	Name    report.Name
	Ratio   float64
	Command string
}

// IsNearlyEmpty reports whether the context is small and loses nothing.
func (r *Report) IsNearlyEmpty() bool { return r.Before.Ratio < nearlyEmpty && len(r.Changes) == 0 }

// FullestLive returns the live session with the fullest context, or nil if they are all nearly empty.
func FullestLive(ctx context.Context, many session.Many, commands report.Commands) (*Fuller, error) {
	isEnded := func(s *store.Session) bool { return !s.Current }
	many.Listing = &store.Listing{Sessions: slices.DeleteFunc(slices.Clone(many.Listing.Sessions), isEnded)}
	all, err := session.Collect(ctx, many, session.Selection{}, func(s *session.Session) *Fuller {
		before, _ := report.SizesOf(s.Next(s.Config.Settings, nil))
		return &Fuller{report.NameOf(s), before.Ratio, commands.On("simulate", s.Found)}
	})
	if err != nil {
		return nil, err
	}
	var fullest *Fuller
	for _, other := range all.Results {
		if other.Ratio >= nearlyEmpty && (fullest == nil || other.Ratio > fullest.Ratio) {
			fullest = other
		}
	}
	return fullest, nil
}
