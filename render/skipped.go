package render

import (
	"prunectl/prune/phrase"
	"prunectl/prune/store"
	"prunectl/render/doc"
)

// skippedNotes count the paths that gave no session, by reason, and the sessions that --exclude left out.
func skippedNotes(skipped []store.Skip, excluded int) doc.Block {
	if len(skipped)+excluded == 0 {
		return nil
	}
	notes := []doc.Block{doc.Gap{}}
	if excluded > 0 {
		notes = append(notes, doc.Note(phrase.Count(excluded, "session")+" excluded"))
	}
	var reasons []string
	byReason := map[string]int{}
	for _, skip := range skipped {
		reason := skip.Reason
		if skip.Unreadable {
			reason = "unreadable"
		}
		if byReason[reason] == 0 {
			reasons = append(reasons, reason)
		}
		byReason[reason]++
	}
	for _, reason := range reasons {
		notes = append(notes, doc.Note(phrase.Int(byReason[reason])+" skipped: "+reason))
	}
	return doc.Group(notes...)
}
