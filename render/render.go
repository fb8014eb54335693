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
