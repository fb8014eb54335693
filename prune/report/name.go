package report

import (
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/marker"
	"prunectl/prune/session"
)

// Name is what people call a session: a job, which a view puts into words, or else a text.
type Name struct{ Job, Text string }

// NameOf prefers a session's label, its cron job, its key and its channel, in that order, to its file. A file that the
// user gave keeps its name.
func NameOf(s *session.Session) Name {
	found := s.Found
	switch {
	case found.Path == "-":
		return Name{Text: found.Location()}
	case found.Label != "":
		return Name{Text: found.Label}
	case found.Named && found.Key == "":
		return Name{Text: found.Name()}
	}
	if found.Key == "" || strings.Contains(found.Key, ":cron:") {
		// Only a job with a name or a channel tells one session from another.
		if job := firstJob(s); strings.Contains(job, ":") {
			return Name{Job: job}
		}
	}
	if found.Key != "" && !found.Current {
		return Name{Text: "earlier " + found.Key}
	}
	return Name{Text: found.Name()}
}

func firstJob(s *session.Session) string {
	c := s.Conversation
	first := slices.IndexFunc(c.Messages, func(m *prune.Message) bool { return m.Role == prune.RoleUser })
	if first < 0 {
		return ""
	}
	return marker.SessionKind(s.Found.Key, "", s.Found.Channel, c.Texts.StartOf(c.Messages[first])).Job
}
