package runner

import (
	"context"
	"testing"

	"errand/core/host"
	"errand/core/workcopy"
)

// oneCopy is a ledger that holds a single run's copy.
type oneCopy struct {
	Ledger
	stored workcopy.Copy
}

func (l *oneCopy) Env(context.Context) ([]string, bool) { return nil, true }

func (l *oneCopy) Copy(int64) (*workcopy.Copy, error) { return new(l.stored), nil }

func (l *oneCopy) SaveCopy(_ int64, c workcopy.Copy) error {
	l.stored = c
	return nil
}

func TestACopyThatIsGoneIsLostUnlessAnotherCallerClosedIt(t *testing.T) {
	home := host.Home(t.TempDir())
	open := workcopy.Copy{State: workcopy.Open, Run: 1, Path: home.Path("worktrees", "fix-1")}
	closed := open
	closed.State, closed.Tip = workcopy.Closed, "tip"
	for _, stored := range []workcopy.Copy{open, closed} {
		ledger := &oneCopy{stored: stored}
		r := &Runner{Home: home, Ledger: ledger, Untidy: func() {}}
		got, err := r.collect(t.Context(), r.copies(t.Context()), 1, new(open))
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []workcopy.Copy{*got, ledger.stored} {
			if c.Tip != stored.Tip || (c.Lost != "") != (stored.State == workcopy.Open) {
				t.Errorf("stored as %s, it became %+v", stored.State, c)
			}
		}
	}
}
