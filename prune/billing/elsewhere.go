package billing

// CostOn is what a bill's tokens would have cost on another model of its book, with the same luck in the cache.
// It is false where either model has no known price in dollars.
func (b *Bill) CostOn(model *Model) (float64, bool) {
	moved := *b
	moved.Model = model
	moved.priceFromList()
	return moved.Cost(), !model.isInUnits && b.Source != NoPrice && moved.Source != NoPrice
}
