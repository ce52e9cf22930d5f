package round

// SendBack is why a result could not land on a branch: a check that failed, or without one a conflict.
type SendBack struct{ Branch, Check, Inside, Output string }

// Reply is what its agent is asked.
func (s SendBack) Reply() string { return render("send-back", s) }
