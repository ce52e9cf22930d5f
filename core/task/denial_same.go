package task

// Same is true if two denials tell of one refusal.
func (d Denial) Same(other Denial) bool {
	return d.Tool == other.Tool && d.Detail == other.Detail && d.Allow == other.Allow
}
