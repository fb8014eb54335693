package request

// Withholding sums up what pruning took from some requests.
type Withholding struct {
	// Rounds counts the prunes.
	Rounds int
	// WithheldChars and ResultChars are summed over all requests.
	WithheldChars, ResultChars int
	// PeakLoss is the loss of the worst request.
	PeakLoss float64
}

// Count takes in one request.
func (w *Withholding) Count(out *Outcome) {
	w.ResultChars += out.Results.Chars
	if withheld := out.Withheld.Chars; withheld > 0 {
		w.WithheldChars += withheld
		w.PeakLoss = max(w.PeakLoss, float64(withheld)/float64(out.Results.Chars))
	}
	if out.Verdict.Pruned() {
		w.Rounds++
	}
}

// Add takes in other requests.
func (w *Withholding) Add(other *Withholding) {
	w.Rounds += other.Rounds
	w.WithheldChars += other.WithheldChars
	w.ResultChars += other.ResultChars
	w.PeakLoss = max(w.PeakLoss, other.PeakLoss)
}

// Loss is the share of tool-result chars that pruning withheld.
func (w *Withholding) Loss() float64 {
	if w.ResultChars == 0 {
		return 0
	}
	return float64(w.WithheldChars) / float64(w.ResultChars)
}
