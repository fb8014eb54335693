package prune

// A trimQuestion is a result whose trimmed size takes text to work out. The answers outlive a Restart.
type trimQuestion struct {
	message *Message
	trimShape
	cleaned bool
}

type trimAnswer struct {
	weight  weight
	changed bool
}

// question returns what has to be asked of a slot's text, if anything.
func (p *Pruner) question(i int, j joined) (q trimQuestion, needsText bool) {
	q = trimQuestion{p.slots[i].node.message, p.trimmer.trimShape, i < p.cleaned}
	return q, p.cleanedFirst(i) || p.trimmer.mustFetch(q.message, j) || q.cleaned && j.traits&mayHoldMedia != 0 && p.trimmer.changes(j)
}

func (p *Pruner) trimmedWeight(i int, whole weight) (_ weight, changed bool) {
	j := join(p.slots[i].node.message)
	q, needsText := p.question(i, j)
	if !needsText {
		if !p.trimmer.changes(j) {
			return whole, false
		}
		return p.plainWeight(q.message, p.trimmer.chars(q.message, j)), true
	}
	answer, known := p.trimSizes[q]
	if !known {
		answer = p.answer(i, q)
		p.trimSizes[q] = answer
	}
	return answer.weight, answer.changed
}

func (p *Pruner) answer(i int, q trimQuestion) trimAnswer {
	m := q.message
	if p.cleanedFirst(i) {
		m, _ = cleanImages(m, p.timeline.Texts)
	} else if j := join(m); !q.cleaned || j.traits&mayHoldMedia == 0 {
		return trimAnswer{p.plainWeight(m, p.trimmer.chars(m, j)), true}
	}
	trimmed := p.trimmer.apply(m)
	return trimAnswer{p.weigh(trimmed, q.cleaned), trimmed != m}
}

// worthSharing is how many messages it takes for other cores to be of use.
const worthSharing = 1000

// prefetch answers the questions of a long run of slots on all cores.
func (p *Pruner) prefetch(from, to int) {
	if to-from < worthSharing {
		return
	}
	var slots []int
	var questions []trimQuestion
	for i := from; i < to; i++ {
		q, needsText := p.question(i, join(p.slots[i].node.message))
		if needsText && p.prunable(p.slots[i].node) {
			if _, known := p.trimSizes[q]; !known {
				slots, questions = append(slots, i), append(questions, q)
			}
		}
	}
	answers := make([]trimAnswer, len(questions))
	OnAllCores(len(questions), func(n int) { answers[n] = p.answer(slots[n], questions[n]) })
	for n, q := range questions {
		p.trimSizes[q] = answers[n]
	}
}
