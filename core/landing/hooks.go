package landing

import (
	"cmp"
	"context"
	"fmt"

	"errand/core/message"
)

// judge has the repository's commit hooks see each result, as a real commit in a private copy.
// It releases those that they refuse. What a hook does to the files is not taken.
func (l *lander) judge(ctx context.Context, stack []*ticket) (accepted bool, err error) {
	if !l.repo.HasCommitHooks(ctx) {
		return true, nil
	}
	tiers, err := l.build(ctx, stack)
	if err != nil {
		return false, err
	} else if tiers == nil { // a leader has been brought back meanwhile
		return false, message.Error("landing.changed")
	}
	trial, _, err := l.trials.open(ctx, l.tip, l.tip) // a setup that fails shows in the hook or the check
	if err != nil {
		return false, err
	}
	defer trial.Close()
	trial.Setenv(l.repo.HooksInCopy(ctx))
	accepted = true
	for i, t := range stack {
		if t.judged {
			continue
		}
		l.say([]*ticket{t}, "landing.hooks")
		line := fmt.Sprintf("git reset -q --hard %s && git clean -qfd && git read-tree -u --reset %s && git commit -q --cleanup=whitespace -F -", tiers[i].onto, tiers[i].tree)
		refused, err := run(ctx, trial, check{Line: line}, t.commitMessage(ctx))
		switch {
		case err != nil:
			return false, err
		case refused == nil:
			t.judged, t.text = true, cmp.Or(trial.LastMessage(), t.text)
		case !l.trials.setUp && len(l.trials.setups) > 0:
			l.trials.setUp = true
			return l.judge(ctx, stack)
		default:
			t.trouble, accepted = refused, false
			l.release(waits, message.New("landing.hook-refused", refused.ended), t)
		}
	}
	return accepted, nil
}
