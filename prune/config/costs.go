package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"prunectl/prune"
	"prunectl/prune/internal/paths"
)

// costs are the prices in the rows of a providers section. The section holds keys too, so no mistake quotes a value.
type costs struct {
	prices   priceList
	mistakes []costMistake
}

type costMistake struct {
	model prune.Model
	err   error
}

// add reads the section, which stands at a place in its file.
func (c *costs) add(providers *tree, place keyPath, env *environment) {
	for _, name := range providers.keys() {
		for i, row := range providers.at(name, "models").list() {
			cost := row.at("cost")
			if cost == nil {
				continue
			}
			model := prune.Model{Provider: name, ID: env.expand(row.at("id").String())}
			prices, ok := parseCost(cost, env)
			if !ok {
				c.mistakes = append(c.mistakes, costMistake{model, fileError(cost.file,
					"%s must hold dollars a million tokens, none of them negative, as in {input: 5, output: 25}; "+
						"mend it, or add --recorded-only", place.then(showKey(name), "models").item(i).then("cost"))})
			} else if prices.Base != (prune.Usage{}) {
				c.prices[normalName(model.String())] = Sourced[prune.Prices]{prices, cost.file}
			}
		}
	}
}

// parseCost reads a model's cost. The range of a tier is [start, end), in tokens of the prompt.
func parseCost(cost *tree, env *environment) (prices prune.Prices, ok bool) {
	prices.Base, ok = parseRates(cost, env)
	if !ok {
		return prune.Prices{}, false
	}
	for _, tier := range cost.at("tieredPricing").list() {
		rates, hasRates := parseRates(tier, env)
		bounds := tier.at("range").list()
		if !hasRates || len(bounds) == 0 {
			return prune.Prices{}, false
		}
		start, hasStart := parseAmount(bounds[0].String())
		switch {
		case !hasStart:
			return prune.Prices{}, false
		case rates == prune.Usage{}: // Zeros are no price in a tier either.
		case start == 0:
			prices.Base = rates
		default:
			prices.Tiers = append(prices.Tiers, prune.Tier{AboveTokens: start - 1, Prices: rates})
		}
	}
	slices.SortFunc(prices.Tiers, func(a, b prune.Tier) int { return cmp.Compare(a.AboveTokens, b.AboveTokens) })
	return prices, true
}

func parseRates(t *tree, env *environment) (prune.Usage, bool) {
	if t == nil || t.kind != objectKind {
		return prune.Usage{}, false
	}
	amounts := costAmounts(t, &tree{text: "0"})
	for i, amount := range amounts {
		amounts[i] = env.expand(amount)
	}
	// OpenClaw writes 0 for a price that it does not know.
	prices, ok := parsePrices(amounts)
	return prices.OrInput(), ok
}

// readCosts reads the prices in openclaw.json and --config, and gets ready to read each agent's.
func (c *Config) readCosts(folder string, layers []*Layer) error {
	found := costs{prices: priceList{}}
	for _, root := range rootsOf(layers) {
		found.add(root.at("models", "providers"), keys("models", "providers"), c.env)
	}
	if found.mistakes != nil {
		return found.mistakes[0].err
	}
	c.configuredPrices = found.prices
	if folder != "" {
		c.agentCosts = &agentCosts{installation: folder, env: c.env, byAgent: map[string]costs{}}
	}
	return nil
}

// agentCosts reads each agent's models.json once. It is safe for concurrent use.
type agentCosts struct {
	installation string
	env          *environment

	// [Config.State] takes in only its own agent's.
	mutex   sync.Mutex       `digest:"-"`
	byAgent map[string]costs `digest:"-"`
}

func (a *agentCosts) of(agent string) (costs, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if found, isRead := a.byAgent[agent]; isRead {
		return found, nil
	}
	found := costs{prices: priceList{}}
	// The agent's id may come from a session's key, and must not lead out of the installation.
	path := filepath.Join(a.installation, "agents", agent, "agent", "models.json")
	if filepath.IsLocal(agent) && paths.Exists(path) {
		root, err := readWithIncludes(path, regularFile, a.env)
		if err != nil {
			return costs{}, &Error{a.installation, err.Error() + "\nto go on without its prices, add --recorded-only"}
		}
		found.add(root.at("providers"), keys("providers"), a.env)
	}
	a.byAgent[agent] = found
	return found, nil
}

// readAgentPrices minds a mistake only in a model that the session used and that has no other price.
// OpenClaw writes this file itself, with rows for models that nobody chose.
func (r *Resolved) readAgentPrices() error {
	if r.config.agentCosts == nil {
		return nil
	}
	found, err := r.config.agentCosts.of(r.agent.id)
	if err != nil {
		return err
	}
	for _, mistake := range found.mistakes {
		_, isPriced := r.Price(mistake.model)
		isUsed := slices.ContainsFunc(r.uses, func(use Use) bool { return use.Model.Is(mistake.model) })
		if isUsed && !isPriced {
			return &Error{r.config.agentCosts.installation, mistake.err.Error()}
		}
	}
	r.agentPrices = found.prices
	return nil
}
