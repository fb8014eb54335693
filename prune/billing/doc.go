// Package billing says what requests used and what they cost. It keeps facts and judgement apart.
//
// The facts follow from one transcript and its settings. They hold no text, so they can be stored:
//
//  1. [NewRates] learns how many tokens a char is.
//  2. [NewLedger] reads the usage of each request, and which of them were pruned.
//  3. [NewStatement] adds what led to each request, and an [Outliner] what its context held.
//
// The judgement needs all the sessions of a run. [NewBook] takes their statements, settles each model's prices and
// cache, and gives every request its [Bill]. [Book.Total] adds bills up, a [Labeller] says why one missed the cache,
// and a [Splitter] what its prompt was spent on.
package billing
