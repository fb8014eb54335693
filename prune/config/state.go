package config

import "prunectl/prune/internal/digest"

// State is a digest of all that the settings of an agent's sessions can depend on: the files with their includes, the
// flags, the variables and the agent's prices. It fails where those sessions would.
func (c *Config) State(agent string) (digest.Sum, error) {
	var prices costs
	if c.agentCosts != nil {
		var err error
		prices, err = c.agentCosts.of(c.gateway.agents.byID(agent).id)
		if err != nil {
			return digest.Sum{}, err
		}
	}
	// Every other variable has been replaced by now. These are looked up for each route.
	variables := []string{c.env.lookup(baseURLName), c.env.lookup(oauthTokenName), c.env.lookup(apiKeyName)}
	return digest.Of(c, prices, variables), nil
}
