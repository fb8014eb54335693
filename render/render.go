// Package render has a view for each report, and writes JSON, CSV and JUnit.
//
// A view is a function from a report to a [doc.Document]. All of a report's words live in its view, which computes no
// figure and escapes nothing.
//
// The sentences that JSON promises come from the same functions. Beside each view, a function embeds the report in a
// struct that adds them, and wraps the rows of a list in the same way where each has a sentence:
//
//	JSON(w, struct {
//		*find.Report
//		Summary string `json:"summary"`
//	}{r, findAnswer(r)})
package render

import (
	"prunectl/prune/phrase"
	"prunectl/prune/store"
	"prunectl/render/doc"
)

// skippedNotes count the paths that gave no session, by reason, and the sessions that --exclude left out.
func skippedNotes(skipped []store.Skip, excluded int) doc.Block {
	notes := []doc.Block{doc.Gap{}}
	if excluded > 0 {
		notes = append(notes, doc.Note(phrase.Count(excluded, "session")+" excluded"))
	}
	for _, count := range skipCounts(skipped) {
		notes = append(notes, doc.Note(count))
	}
	if len(notes) == 1 {
		return nil
	}
	return doc.Group(notes...)
}
