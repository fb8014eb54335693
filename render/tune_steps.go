package render

import (
	"fmt"
	"strings"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/phrase"
	"prunectl/prune/report/tune"
	"prunectl/prune/store"
)

// StepSummary says what a step saves on top of the gentler ones, and what it gives up.
func StepSummary(step *tune.Step, totals *billing.Totals) string {
	switch money := MoneyOf(totals); {
	case !step.ChangesAnything():
		return "This would have changed nothing here."
	case step.Saving < 0:
		return "This step costs about " + money.Part(-step.Saving) + " more, and gives up " + GivesUp(step) + "."
	default:
		return "This step saves about " + money.Part(step.Saving) + ", and gives up " + GivesUp(step) + "."
	}
}

// GivesUp says what a step costs the agent, side effects included, in the user's own figures.
// It completes "gives up".
func GivesUp(step *tune.Step) string {
	if step.Choice.Name == tune.HeartbeatLight && step.After.Lightened == 0 && step.After.Heartbeats > 0 {
		return "what heartbeats see of the workspace files; the records do not show what that saves"
	}
	if !step.ChangesAnything() {
		return "nothing, and would have changed nothing here"
	}
	return strings.Join(append([]string{ownEffect(step)}, sideEffects(step)...), "; ")
}

func ownEffect(step *tune.Step) string {
	before, after, choice := &step.Before, &step.After, step.Choice
	dropped, droppedWithWork := before.Heartbeats-after.Heartbeats, before.HeartbeatsWithWork-after.HeartbeatsWithWork
	switch choice.Name {
	case tune.Retention:
		if choice.IsLongRetention() {
			return "nothing: the prompt cache lives an hour, and costs more to write"
		}
		return "nothing: the prompt cache lives five minutes, and costs less to write"
	case tune.HeartbeatIsolated:
		return fmt.Sprintf("what heartbeats see of the conversation (%s of %s found something to do)",
			phrase.Int(after.IsolatedWithWork), phrase.Int(after.Isolated))
	case tune.HeartbeatLight:
		return "what heartbeats see of the workspace files (" + phrase.Count(after.Lightened, "run") + ")"
	case tune.HeartbeatEvery:
		return fmt.Sprintf("promptness: %s fewer (%s found something to do)",
			phrase.Count(dropped, "heartbeat"), phrase.Int(droppedWithWork))
	case tune.HeartbeatOff:
		return fmt.Sprintf("all heartbeats (%s of %s found something to do)",
			phrase.Int(droppedWithWork), phrase.Count(dropped, "heartbeat"))
	case tune.Pruning:
		if after.WithheldChars <= before.WithheldChars {
			return "nothing: the model sees no less"
		}
		return prunedAway(step)
	case tune.Window:
		if after.Compactions <= before.Compactions {
			return "room in the prompt, with no more compactions than now"
		}
		return fmt.Sprintf("detail, in %s where there were %s",
			phrase.Count(after.Compactions, "compaction"), phrase.Int(before.Compactions))
	case tune.IdleReset:
		return fmt.Sprintf("the conversation so far, when you write after a pause of over %s (%s)",
			prune.FormatDuration(choice.Duration), phrase.Times(after.Resets))
	}
	return fmt.Sprintf("some judgement: %s on %s", movedTurns(step), choice.Model)
}

func movedTurns(step *tune.Step) string {
	noun := "turn"
	switch step.Choice.Name {
	case tune.HeartbeatModel:
		noun = "heartbeat"
	case tune.CronModel:
		noun = "cron run"
	case tune.SubagentModel:
		noun = "sub-agent turn"
	}
	return phrase.Count(max(0, step.After.MovedTurns-step.Before.MovedTurns), noun)
}

func prunedAway(step *tune.Step) string {
	return fmt.Sprintf("%s of old tool output, and %s on the worst request",
		phrase.Share(step.After.Loss()), phrase.Share(step.After.PeakLoss))
}

// sideEffects are what a step loses beyond its purpose.
func sideEffects(step *tune.Step) (effects []string) {
	const notableLoss = 0.01
	before, after := &step.Before, &step.After
	prunesMore := after.WithheldChars > before.WithheldChars && after.Loss() >= before.Loss()+notableLoss
	if prunesMore && step.Choice.Name != tune.Pruning {
		effects = append(effects, "pruning then withholds "+prunedAway(step))
	}
	if capped := after.CappedResults - before.CappedResults; capped > 0 {
		effects = append(effects, fmt.Sprintf("the ends of %s, cut to %s chars",
			phrase.Count(capped, "large tool result"), phrase.Int(after.CapChars)))
	}
	if more := after.Compactions - before.Compactions; more > 0 && step.Choice.Name != tune.Window {
		effects = append(effects, "detail, in "+phrase.Count(more, "more compaction"))
	}
	if tooLarge := after.Overflows - before.Overflows; tooLarge > 0 {
		effects = append(effects, phrase.Count(tooLarge, "request")+" would not fit the model's window")
	}
	return effects
}

// hasRange reports whether the ends of a step's range read differently.
func hasRange(step *tune.Step, money Money) bool {
	return money.Amount(step.Low) != money.Amount(step.High)
}

// certainty says how sure the estimate for an option is.
func certainty(step *tune.Step, money Money) string {
	words := "close estimate"
	switch name := step.Choice.Name; {
	case name == tune.Window:
		words = "rough estimate"
	case hasRange(step, money):
		words = "the bill would be " + money.Amount(step.Low) + " to " + money.Amount(step.High)
	case name == tune.HeartbeatOff, name == tune.HeartbeatEvery:
		words = "mostly recorded cost"
	}
	if step.Session != "" {
		words += "; mostly in session " + store.ShortID(step.Session)
	}
	return words
}
