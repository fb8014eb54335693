package config

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"prunectl/prune"
	"prunectl/prune/settings"
)

const keyPrices = "prices"

// PriceOption gives a model its list prices.
var PriceOption = Option{
	Flag: "price", Type: "model=prices",
	Help: "dollars a million tokens, as PROVIDER/MODEL=INPUT,OUTPUT[,READ[,WRITE]]; may be repeated",
	Set: func(l *Layer, text, source string) error {
		model, amounts, _ := strings.Cut(text, "=")
		return l.setPrice(model, strings.Split(amounts, ","), source)
	},
}

// RecordedOnlyOption leaves list prices out.
var RecordedOnlyOption = Option{
	Flag: "recorded-only", Type: SwitchType, Help: "count only the dollars that transcripts record, and no list prices",
	Set: func(l *Layer, text, _ string) error { return (*settings.Switch)(&l.recordedOnly).Set(text) },
}

// priceKeys are the keys of a cost, in the order in which --price takes their amounts.
var priceKeys = []string{"input", "output", "cacheRead", "cacheWrite"}

var errPriceForm = errors.New("must be PROVIDER/MODEL=INPUT,OUTPUT[,READ[,WRITE]] in dollars a million tokens, " +
	"none of them negative, such as anthropic/claude-opus-4-5=5,25,0.5,6.25")

// A priceList has prices by provider/id in lower case.
type priceList map[string]Sourced[prune.Prices]

func (l priceList) of(model prune.Model) Sourced[prune.Prices] { return l[normalName(model.String())] }

// Price returns the prices that the user gives a model, else those in openclaw.json, else those in the agent's
// models.json. Prices of 0 from the user mean that the model is free.
// In the two files they mean none, and are left out.
func (r *Resolved) Price(model prune.Model) (Sourced[prune.Prices], bool) {
	for _, list := range []priceList{r.config.prices, r.config.configuredPrices, r.agentPrices} {
		if prices := list.of(model); prices.IsSet() {
			return prices, true
		}
	}
	return Sourced[prune.Prices]{}, false
}

func (l *Layer) setPrice(name string, amounts []string, source string) error {
	model := parseModel(name)
	if model.Provider == "" || model.ID == "" || len(amounts) < 2 || len(amounts) > len(priceKeys) {
		return errPriceForm
	}
	for len(amounts) < len(priceKeys) {
		amounts = append(amounts, amounts[0]) // A read or a write with no price of its own costs as input.
	}
	base, ok := parsePrices(amounts)
	if !ok {
		return errPriceForm
	}
	l.prices[normalName(model.String())] = Sourced[prune.Prices]{prune.Prices{Base: base}, source}
	return nil
}

// parsePrices turns dollars a million, in the order of priceKeys, into dollars a token.
func parsePrices(amounts []string) (prices prune.Usage, ok bool) {
	parts := []*float64{&prices.Input, &prices.Output, &prices.CacheRead, &prices.CacheWrite}
	for i, text := range amounts {
		dollars, ok := parseAmount(strings.TrimPrefix(strings.TrimSpace(text), "$"))
		if !ok {
			return prune.Usage{}, false
		}
		*parts[i] = dollars / 1e6
	}
	return prices, true
}

func parseAmount(text string) (amount float64, ok bool) {
	amount, err := strconv.ParseFloat(text, 64)
	return amount, err == nil && amount >= 0 && amount <= math.MaxInt32
}

// readPrices reads prices in prunectl's own config: a list like the values of --price, or amounts by model.
func (r *keyReader) readPrices(section *tree) error {
	if section.kind != objectKind {
		for _, item := range section.list() {
			if err := PriceOption.Set(r.layer, item.String(), section.file); err != nil {
				return err
			}
		}
		return nil
	}
	for _, model := range section.keys() {
		if r.layer.setPrice(model, amountsOf(section.at(model)), section.file) != nil {
			return errors.New("has a mistake at " + showKey(model) +
				"; write PROVIDER/MODEL: INPUT,OUTPUT[,READ[,WRITE]] in dollars a million tokens, none negative")
		}
	}
	return nil
}

// amountsOf takes 5,25 or [5, 25] or {input: 5, output: 25}. It returns nil for an object with any other key.
func amountsOf(t *tree) (amounts []string) {
	switch {
	case t == nil || t.isScalar():
		return strings.Split(t.String(), ",")
	case t.kind == listKind:
		for _, item := range t.items {
			amounts = append(amounts, item.String())
		}
		return amounts
	}
	for _, key := range t.keys() {
		if !slices.Contains(priceKeys, key) {
			return nil
		}
	}
	if t.at("input") == nil || t.at("output") == nil {
		return nil
	}
	return costAmounts(t, t.at("input"))
}

// costAmounts returns the amounts of a cost object, with another for each that it leaves out.
func costAmounts(cost, otherwise *tree) (amounts []string) {
	for _, key := range priceKeys {
		amounts = append(amounts, cmp.Or(cost.at(key), otherwise).text)
	}
	return amounts
}
