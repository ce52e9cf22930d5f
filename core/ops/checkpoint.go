package ops

// Checkpoint describes what was kept of a checkout round an agent's run in it.
type Checkpoint struct {
	Problem string `json:"problem,omitempty"` // why the run's changes are not known
}
