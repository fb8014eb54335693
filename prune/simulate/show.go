package simulate

import (
	"fmt"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/transcript"
)

// Shown is a message with its text, as a person would read it.
type Shown struct {
	Change
	// Argument is the telling argument of a result's call.
	Argument string `json:"argument,omitempty"`
	Fate     Fate   `json:"fate"`
	// Protection says why pruning may not touch it, if so.
	Protection string `json:"protection,omitempty"`
	Before     string `json:"before"`
	After      string `json:"after"`
}

// Show fetches a message's text before and after.
func (r *Report) Show(c Change) *Shown {
	shown := &Shown{Change: c, Argument: r.Argument(c), Fate: FateOf(c.Actions), Before: r.text(c.Item.Message)}
	if shown.After = shown.Before; c.Actions != 0 {
		shown.After = r.text(r.pruner.Sent(c.Item))
	}
	if c.Item.Protection != prune.Unprotected {
		shown.Protection = r.protectedBy(c.Item.Protection)
	}
	return shown
}

func (r *Report) text(m *prune.Message) string {
	parts := r.session.Transcript.Parts(m)
	pieces := make([]string, len(parts))
	for i, part := range parts {
		switch part.Kind {
		case prune.Image:
			pieces[i] = "[image: " + describeImage(part) + "]"
		case prune.Thinking:
			pieces[i] = "[thinking] " + part.Text
		case prune.ToolCall:
			pieces[i] = "[tool call] " + part.Text
		default:
			pieces[i] = part.Text
		}
	}
	return strings.Join(pieces, "\n")
}

func describeImage(part transcript.Part) string {
	return strings.TrimPrefix(part.MimeType+", "+phrase.Bytes(part.Bytes), ", ")
}

// Argument returns the path, command or URL of the call that a result answers, or "".
func (r *Report) Argument(c Change) string {
	if c.Role != prune.RoleToolResult {
		return ""
	}
	if call := r.session.Timeline.CallOf(c.Item.Message); call != nil {
		return r.session.Transcript.TellingArgument(call)
	}
	return ""
}

// Substitution is an image or media reference that image cleanup replaces.
type Substitution struct {
	Action prune.Actions
	// What is an image's type and size, or the reference itself.
	What string
	// BeforeChars and AfterChars are its own, not its message's.
	BeforeChars, AfterChars int
}

// Substitutions lists what image cleanup replaces in a message.
func (r *Report) Substitutions(c Change) (substitutions []Substitution) {
	release, m := r.session.Timeline.Release, c.Item.Message
	if c.Actions&prune.SoftTrim != 0 && c.Actions&prune.ReplaceImage == 0 {
		m = r.pruner.Trimmed(m) // References in the part that was cut are lost, not replaced.
	}
	for _, part := range r.session.Transcript.Parts(m) {
		if part.Kind == prune.Image && c.Actions&prune.ReplaceImage != 0 {
			substitutions = append(substitutions, Substitution{prune.ReplaceImage, describeImage(part), prune.ImageChars, len(prune.ImageRemoved)})
		}
		if part.Kind == prune.Text && c.Actions&prune.ReplaceMedia != 0 {
			_, references := prune.ReplaceMediaReferences(part.Text)
			for _, reference := range references {
				substitutions = append(substitutions, Substitution{prune.ReplaceMedia, reference, release.TextChars(reference), len(prune.MediaRemoved)})
			}
		}
	}
	return substitutions
}

// ShowLine sets Message to the message on a line, whether or not it is in the context.
func (r *Report) ShowLine(line int) error {
	entries := r.session.Transcript.Entries
	i := slices.IndexFunc(entries, func(e *prune.Entry) bool { return int(e.Line) == line && e.Message != nil })
	if i < 0 {
		return fmt.Errorf("--line %d: there is no message on that line; the report, and --find TEXT, give the lines of messages", line)
	}
	m, places := entries[i].Message, r.places()
	if item := places.items[line]; item != nil {
		r.Message = r.Show(changeOf(item))
		return nil
	}
	r.Message = r.Show(changeOf(&prune.Item{Message: m, BeforeChars: r.session.Timeline.Release.Size(m).Chars}))
	r.Message.Fate, r.Message.After = places.fateOfAbsent(line), ""
	return nil
}

// AppendSent appends a message of the request as the JSON that is sent.
func (r *Report) AppendSent(dst []byte, item *prune.Item) []byte {
	return r.session.Transcript.AppendJSON(dst, r.pruner.Sent(item))
}
