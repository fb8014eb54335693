package history

import "prunectl/prune/marker"

// IsAcknowledgement is marker.IsAcknowledgement.
func IsAcknowledgement(text string) bool { return marker.IsAcknowledgement(text) }

// IsSilence is marker.IsSilence.
func IsSilence(text string) bool { return marker.IsSilence(text) }
