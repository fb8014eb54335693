package cmd

import (
	"cmp"
	"io"
	"slices"

	"prunectl/prune/report"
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
