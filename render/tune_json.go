package render

import (
	"encoding/json"
	"io"

	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/report"
	"prunectl/prune/report/tune"
	"prunectl/prune/store"
)

type choiceJSON struct {
	Name  tune.Name `json:"name"`
	Value string    `json:"value"`
}

type patchJSON struct {
	Config   json.RawMessage `json:"config"`
	Commands []string        `json:"commands"`
	Notes    []string        `json:"notes"`
}

type stepJSON struct {
	choiceJSON
	Cost   float64 `json:"cost"`
	Saving float64 `json:"saving"`
	// Low and High are null where there is no range.
	Low       *float64 `json:"low"`
	High      *float64 `json:"high"`
	GivesUp   string   `json:"givesUp"`
	Certainty string   `json:"certainty"`
	Session   string   `json:"session,omitempty"`
	patchJSON
}

type planJSON struct {
	StartCost float64 `json:"startCost"`
	Cost      float64 `json:"cost"`
	Saving    float64 `json:"saving"`
	// ReachesTarget is null without a target.
	ReachesTarget *bool        `json:"reachesTarget"`
	AlreadySet    []choiceJSON `json:"alreadySet"`
	Steps         []stepJSON   `json:"steps"`
	patchJSON
}

// TuneJSON writes the report with its sentences.
func TuneJSON(w io.Writer, r *tune.Report) error {
	var baseCost *float64
	if r.Bill.Requests > 0 {
		baseCost = &r.Bill.Cost
	}
	skipped := append([]store.Skip{}, r.Skipped...)
	for _, left := range r.Pruning.LeftOut {
		skipped = append(skipped, store.Skip{Path: left.Path, Reason: "for pruning, as " + flawWords[left.Flaw]})
	}
	return JSON(w, struct {
		report.Release
		CostUnit billing.Unit `json:"costUnit"`
		BaseCost *float64     `json:"baseCost"`
		Plan     planJSON     `json:"plan"`
		Options  []stepJSON   `json:"options"`
		*tune.PruningReport
		Summary  string       `json:"summary"`
		Notes    []string     `json:"notes"`
		Excluded int          `json:"excluded"`
		Skipped  []store.Skip `json:"skipped"`
		Warnings []string     `json:"warnings"`
	}{
		r.Release, r.Bill.Unit, baseCost, planAsJSON(r), stepsAsJSON(r, r.Options), &r.Pruning,
		PruningAdvice(r), PruningNotes(r), r.Excluded, skipped, r.Warnings,
	})
}

func planAsJSON(r *tune.Report) planJSON {
	plan := planJSON{
		StartCost: r.Plan.StartCost, Cost: r.Plan.Cost, Saving: r.Plan.Saving, AlreadySet: []choiceJSON{},
		Steps: stepsAsJSON(r, r.Plan.Steps), patchJSON: patchAsJSON(r.Plan.Patch),
	}
	if r.Plan.Target > 0 {
		plan.ReachesTarget = new(r.Plan.ReachesTarget())
	}
	for _, choice := range r.Plan.AlreadySet {
		plan.AlreadySet = append(plan.AlreadySet, choiceJSON{choice.Name, choice.Value()})
	}
	return plan
}

func stepsAsJSON(r *tune.Report, steps []tune.Step) []stepJSON {
	rows := make([]stepJSON, len(steps))
	for i := range steps {
		step := &steps[i]
		rows[i] = stepJSON{
			choiceJSON: choiceJSON{step.Choice.Name, step.Choice.Value()}, Cost: step.Cost, Saving: step.Saving,
			GivesUp: GivesUp(step), Certainty: certainty(step, MoneyOf(&r.Bill)), Session: step.Session,
			patchJSON: patchAsJSON(step.Patch),
		}
		if step.Low < step.High {
			rows[i].Low, rows[i].High = &step.Low, &step.High
		}
	}
	return rows
}

func patchAsJSON(patch config.Patch) patchJSON {
	return patchJSON{patch.Config, patch.Commands, patch.Notes}
}
