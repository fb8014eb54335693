// Package whatif says what some changes to the settings would have done to the bills.
//
// [NewRun] takes the sessions of a book, and [Run.Try] is the one function that prices a set of [Changes]. Changes
// compose because they are never applied to each other's results: all of them go into one replay, in three steps.
//
//  1. The engine is given each session's contexts as the changes leave them (history.go, context.go, compact.go).
//  2. Every request goes, in time order, through a model of the prompt cache that the sessions share (cache.go).
//  3. The same is done with no change, and only the difference is applied to each recorded bill (anchor.go).
//
// So with no change the result is the bill, and a miss that nothing explains stays a miss.
//
// A [Pruner] is the close-up of pruning alone. It bills each request of a loaded session, for a replay's rows and to
// rank the candidates of a search.
package whatif
