package simulate

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"prunectl/prune/history"
	"prunectl/prune/phrase"
	"prunectl/prune/session"
)

// At names a past request: by the line of its reply, or as the last that started by a time.
type At struct {
	Line int
	Time time.Time
}

// IsSet reports whether it names one.
func (at At) IsSet() bool { return at.Line != 0 || !at.Time.IsZero() }

func makeRequest(s *session.Session, options *Options) (*session.SimulatedRequest, error) {
	if !options.At.IsSet() {
		return s.Next(options.Settings, options.Idle), nil
	}
	index, err := options.At.among(s.Conversation.Requests)
	if err != nil {
		return nil, err
	}
	return s.Past(options.Settings, index), nil
}

func (at At) among(requests []history.Request) (int, error) {
	switch {
	case len(requests) == 0:
		return 0, errors.New("--at: this session has no request to a model; leave out --at")
	case at.Line != 0:
		return requestOnLine(requests, at.Line)
	}
	for i := range slices.Backward(requests) {
		if requests[i].Start <= at.Time.UnixMilli() {
			return i, nil
		}
	}
	return 0, fmt.Errorf("--at: no request had started by %s; the first is from %s",
		phrase.Time(at.Time.UnixMilli()), phrase.Time(requests[0].Start))
}

func requestOnLine(requests []history.Request, line int) (int, error) {
	if i := slices.IndexFunc(requests, func(r history.Request) bool { return r.Reply.Line == line }); i >= 0 {
		return i, nil
	}
	byLine := func(r history.Request, line int) int { return r.Reply.Line - line }
	after, _ := slices.BinarySearchFunc(requests, line, byLine)
	var near []string
	for _, r := range requests[max(0, after-1):min(after+1, len(requests))] {
		near = append(near, strconv.Itoa(r.Reply.Line))
	}
	return 0, fmt.Errorf("--at %d: that line is not a model's reply, or was rewound; the nearest %s %s, "+
		"and prunectl replay --format csv lists them all",
		line, phrase.Agree(len(near), "is", "are"), phrase.List(near))
}
