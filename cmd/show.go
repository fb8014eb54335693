package cmd

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"prunectl/prune/report"
	"prunectl/prune/store"
	"prunectl/render/doc"
)

// show writes a report in the format asked for, which is one of the four that every report has.
func show[Report any](
	a *app, r Report, warnings []string, view func(Report) *doc.Document, json func(io.Writer, Report) error,
) error {
	return a.write(warnings, func(w io.Writer) error {
		if a.format == formatJSON {
			return json(w, r)
		}
		document := view(r)
		document.Warnings = a.folded(warnings)
		switch a.format {
		case formatMarkdown:
			return doc.Markdown(w, document, a.privacy().Redact)
		case formatHTML:
			return doc.HTML(w, document, a.privacy().Redact)
		}
		screen := a.screen(w)
		screen.Print(document)
		return screen.Close()
	})
}

func (a *app) privacy() *report.Privacy {
	paths := slices.Concat(a.paths, []string{a.finder.Installation, a.options.ConfigFile})
	return report.NewPrivacy(a.listing.Sessions, paths, cmp.Or(a.Getenv("HOME"), a.Getenv("USERPROFILE")))
}

// hideChatNames takes the labels off the listed sessions and any others, before a report for other people is made.
// A chat's label is often a person's name, which no pattern could find later. Only a cron job keeps its own.
func (a *app) hideChatNames(others ...*store.Session) {
	if a.format != formatMarkdown && a.format != formatHTML {
		return
	}
	for _, s := range slices.Concat(a.listing.Sessions, others) {
		if !strings.Contains(":"+s.Key, ":cron:") {
			s.Label = ""
		}
	}
}
