package prune

// Usage splits tokens, their prices or their cost by how they are billed.
type Usage struct {
	Input      float64 `json:"input"`
	CacheRead  float64 `json:"cacheRead"`
	CacheWrite float64 `json:"cacheWrite"`
	Output     float64 `json:"output"`
}

// Prompt is the part that was sent to the model.
func (u Usage) Prompt() float64 { return u.Input + u.CacheRead + u.CacheWrite }

// Sum is the prompt and the output together.
func (u Usage) Sum() float64 { return u.Prompt() + u.Output }

// Plus adds two usages, kind by kind.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.CacheRead + v.CacheRead, u.CacheWrite + v.CacheWrite, u.Output + v.Output}
}

// At multiplies each kind by its price.
func (u Usage) At(p Usage) Usage {
	return Usage{u.Input * p.Input, u.CacheRead * p.CacheRead, u.CacheWrite * p.CacheWrite, u.Output * p.Output}
}

// Times multiplies every kind by one factor.
func (u Usage) Times(factor float64) Usage { return u.At(Usage{factor, factor, factor, factor}) }
