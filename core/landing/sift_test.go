package landing

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"errand/core/store"
	"errand/core/workcopy"
)

// world decides how checks end, from the results in a stack alone.
type world struct {
	tickets []*ticket
	red     map[check]*ticket     // the checks that the bare branch fails, and the result that mends each, if any
	breaks  map[check][][]*ticket // the results that make a check fail when they are together
	needs   map[*ticket]*ticket   // a follower's leader
	faults  int

	probes int
	passed [][]*ticket // the stacks that passed all their checks
}

func newWorld(random *rand.Rand) *world {
	w := &world{red: map[check]*ticket{}, breaks: map[check][][]*ticket{}, needs: map[*ticket]*ticket{}}
	checks := []check{{Line: "a"}, {Line: "b"}, {Line: "c"}, {}}[:1+random.IntN(4)]
	for run := range 1 + random.IntN(64) {
		source := &Source{}
		source.Round.Job.Spec.Check = checks[random.IntN(len(checks))].Line
		source.Round.Copy = &workcopy.Copy{}
		w.tickets = append(w.tickets, &ticket{entry: &entry{result: &result{Result: store.Result{Run: int64(run)}}, source: source, run: &source.Run}})
	}
	pick := func() *ticket { return w.tickets[random.IntN(len(w.tickets))] }
	for range random.IntN(5) {
		c, one, other := checks[random.IntN(len(checks))], pick(), pick()
		switch w.faults++; random.IntN(6) {
		case 0:
			w.red[c] = nil
		case 1:
			w.red[c] = one
		case 2:
			w.breaks[c] = append(w.breaks[c], []*ticket{one, other})
		case 3:
			if one.Run < other.Run {
				w.needs[other] = one
			}
		default:
			w.breaks[c] = append(w.breaks[c], []*ticket{one})
		}
	}
	return w
}

func (w *world) fails(stack []*ticket, c check) bool {
	mender, isRed := w.red[c]
	return isRed && !slices.Contains(stack, mender) || slices.ContainsFunc(w.breaks[c], func(together []*ticket) bool {
		return !slices.ContainsFunc(together, func(t *ticket) bool { return !slices.Contains(stack, t) })
	})
}

func (w *world) probe(stack []*ticket, checks []check) (*failure, error) {
	w.probes++
	for i, t := range stack {
		if leader := w.needs[t]; leader != nil && !slices.Contains(stack[:i], leader) {
			return &failure{unfit: true}, nil
		}
	}
	for _, c := range checks {
		if w.fails(stack, c) {
			return &failure{check: c}, nil
		}
	}
	isLeftOut := func(c check) bool { return !slices.Contains(checks, c) }
	if !slices.ContainsFunc(stack, func(t *ticket) bool { return slices.ContainsFunc(t.checks(), isLeftOut) }) {
		w.passed = append(w.passed, slices.Clone(stack))
	}
	return nil, nil
}

// flaw says what is wrong with the way that sift dealt with a world.
func (w *world) flaw(accepted []*ticket) string {
	if len(accepted) > 0 && !slices.ContainsFunc(w.passed, func(stack []*ticket) bool { return slices.Equal(stack, accepted) }) {
		return "the accepted stack did not pass as a whole"
	}
	decided := len(accepted)
	for _, t := range w.tickets {
		switch f := t.trouble; {
		case f == nil && !slices.Contains(accepted, t) && w.needs[t] == nil:
			return fmt.Sprint(t.Run, " is neither accepted nor refused")
		case f == nil:
			continue
		case slices.Contains(accepted, t):
			return fmt.Sprint(t.Run, " is both accepted and refused")
		case f.onBase && !w.fails(nil, f.check):
			return fmt.Sprint(t.Run, " is told that a green base is red")
		case !f.onBase && !slices.ContainsFunc(w.breaks[f.check], func(together []*ticket) bool { return slices.Contains(together, t) }):
			return fmt.Sprint(t.Run, " is blamed, and breaks nothing")
		}
		decided++
	}
	if limit := 1 + w.faults*(3*bits.Len(uint(len(w.tickets)))+2+maxMenders); decided == 0 || w.probes > limit {
		return fmt.Sprintf("%d probes, of at most %d, decided %d", w.probes, limit, decided)
	}
	return ""
}

func TestSift(t *testing.T) {
	for seed := range uint64(2000) {
		w := newWorld(rand.New(rand.NewPCG(seed, 0)))
		accepted, err := sift(w.tickets, w.probe, "tip")
		if flaw := w.flaw(accepted); err != nil || flaw != "" {
			t.Fatalf("seed %d, %d results, %d red checks: %s %v", seed, len(w.tickets), len(w.red), flaw, err)
		}
	}
}
