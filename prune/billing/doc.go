// Package billing estimates tokens, the prompt cache and cost from the bills in a transcript.
//
// The call order is:
//
//  1. [NewRates] learns how many tokens a char is.
//  2. [NewLedger] prices each [Bill], and rebuilds the run with pruning off.
//  3. [NewStatement] adds what led to each request. It is plain data, and outlives the transcript.
//
// A what-if turns bills into other bills, and [Bill.Cost] prices them all alike. [Replay]
// is the what-if of other pruning settings, and an [Option] is that of any other setting.
package billing
