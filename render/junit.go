package render

import (
	"encoding/xml"
	"io"
	"strings"

	"prunectl/prune/phrase"
	"prunectl/prune/report/stats"
	"prunectl/render/doc"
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
		text.WriteString(doc.Inert(line) + "\n")
	}
	return text.String()
}

// JUnit writes stats as a test case for reading the sessions, and one for each budget.
func JUnit(w io.Writer, r *stats.Report) error {
	counts := junitCounts{Name: "prunectl stats"}
	read := junitCase{Class: "prunectl.sessions", Name: "sessions can be read"}
	if problems := StatsProblems(r, true); len(problems) > 0 {
		read.Error = &junitProblem{phrase.Count(len(problems), "problem"), inertLines(problems)}
		counts.Errors++
	}
	cases := []junitCase{read}
	for _, b := range r.Budgets {
		c := junitCase{Class: "prunectl.budgets", Name: budgetName(&b)}
		var lines []string
		for _, fault := range b.Sessions {
			lines = append(lines, fault.Session.Name+": "+faultText(&b, &fault.Reading), "  "+fault.Command)
		}
		if problem := (&junitProblem{budgetOutcome(&b), inertLines(lines)}); b.Status == stats.Fail {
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
	}{junitCounts: counts, Suite: suite{counts, cases, inertLines(StatsWarnings(r))}}, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(document)+"\n")
	return err
}
