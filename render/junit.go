package render

import (
	"encoding/xml"
	"strings"

	"prunectl/prune/phrase"
	"prunectl/prune/report/stats"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Body    string `xml:",chardata"`
}

func inertLines(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(Inert(line) + "\n")
	}
	return text.String()
}

// JUnit writes stats as a test case for reading the sessions, and one for each budget.
func (p *Page) JUnit(r *stats.Report) error {
	counts := junitCounts{Name: "prunectl stats"}
	read := junitCase{Class: "prunectl.sessions", Name: "sessions can be read"}
	if len(r.Problems) > 0 {
		read.Error = &junitProblem{phrase.Count(len(r.Problems), "problem"), inertLines(r.Problems)}
		counts.Errors++
	}
	cases := []junitCase{read}
	for _, b := range r.Budgets {
		c := junitCase{Class: "prunectl.budgets", Name: b.Rule + " " + b.LimitText}
		var body strings.Builder
		for _, fault := range b.Sessions {
			body.WriteString(Inert(fault.Name+": "+fault.ValueText) + "\n  " + Inert(fault.Command) + "\n")
		}
		if problem := (&junitProblem{b.Outcome(), body.String()}); b.Status == stats.Fail {
			c.Failure = problem
			counts.Failures++
		} else if b.Status == stats.Unchecked {
			c.Error = problem
			counts.Errors++
		}
		cases = append(cases, c)
	}
	counts.Tests = len(cases)

	type suite struct {
		junitCounts
		Cases    []junitCase `xml:"testcase"`
		Warnings string      `xml:"system-err,omitempty"`
	}
	document, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suite suite `xml:"testsuite"`
	}{junitCounts: counts, Suite: suite{counts, cases, inertLines(r.Warnings)}}, "", "  ")
	p.write(xml.Header + string(document) + "\n")
	return err
}
