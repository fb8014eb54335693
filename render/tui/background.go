package tui

import (
	"reflect"

	tea "charm.land/bubbletea/v2"

	"prunectl/prune/report/tune"
	"prunectl/prune/session"
	"prunectl/prune/settings"
)

type priceDone struct {
	chosen chosen
	plan   tune.Plan
}

func (m *Model) startPricing() tea.Cmd {
	if m.isPricing {
		return nil
	}
	m.isPricing = true
	c := m.chosen
	return func() tea.Msg { return priceDone{c, m.study.Price(c.pruning, c.options)} }
}

func (m *Model) takePrice(done priceDone) tea.Cmd {
	m.isPricing = false
	if !reflect.DeepEqual(done.chosen, m.chosen) {
		return m.startPricing()
	}
	m.plan = &done.plan
	return nil
}

type loadDone struct {
	example
	err error
}

// moveBy asks for another of the sessions.
func (m *Model) moveBy(step int) tea.Cmd {
	if len(m.examples) == 1 {
		m.status = "This is the only session."
		return nil
	}
	m.asked = (m.asked + len(m.examples) + step) % len(m.examples)
	return m.startLoading()
}

func (m *Model) startLoading() tea.Cmd {
	if m.isLoading || m.asked == m.open.index {
		return nil
	}
	m.isLoading = true
	index, pruning := m.asked, m.chosen.pruning
	return func() tea.Msg { return m.load(index, pruning) }
}

func (m *Model) load(index int, pruning settings.Pruning) loadDone {
	done := loadDone{example: example{index: index, pruning: pruning}}
	done.session, done.err = session.Load(m.examples[index], m.study.Configs())
	if done.err != nil {
		return done
	}
	done.request, done.err = nextRequest(done.session, pruning)
	if done.err != nil {
		done.session.Close()
	}
	return done
}

func (m *Model) takeSession(done loadDone) tea.Cmd {
	m.isLoading = false
	switch {
	case done.index != m.asked:
		if done.err == nil {
			done.session.Close()
		}
		return m.startLoading()
	case done.err != nil:
		// The open one stays, and the next key goes past the one that failed.
		m.status = done.err.Error()
	default:
		m.Close()
		m.show(done.example)
	}
	return nil
}

type searchDone struct {
	report *tune.Report
	err    error
}

// startSearch waits to be asked, since the search takes every core.
func (m *Model) startSearch() tea.Cmd {
	if m.isSearching {
		return nil
	}
	m.isSearching = true
	return func() tea.Msg {
		report, err := m.study.Report(m.background, tune.Options{MaxLoss: m.maxLoss})
		return searchDone{report, err}
	}
}
