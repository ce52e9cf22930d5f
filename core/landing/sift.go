package landing

import (
	"errors"
	"slices"

	"errand/core/message"
)

// check is a shell line, and the folder of the repository in which it runs.
type check struct {
	Line   string `json:"line"`
	Inside string `json:"inside,omitempty"`
}

// failure is why a stack, or a result, does not land.
type failure struct {
	check  check
	ended  message.Phrase // how the check did
	output string
	setups []check // that its stack had
	onBase bool    // the bare branch fails it too, so nobody is to blame
	unfit  bool    // these results cannot be stacked, so nothing was run

	conflict  bool
	conflicts []string
}

func (t *ticket) checks() []check {
	own := check{t.source.Round.Job.Spec.Check, t.source.folder()}
	if own.Line == "" {
		return t.Broke
	}
	return append([]check{own}, t.Broke...)
}

// prober runs checks on a stack until one fails.
type prober func(stack []*ticket, checks []check) (*failure, error)

// sifter finds the results that pass together. It does no I/O but through probe.
type sifter struct {
	probe    prober
	tip      string
	accepted []*ticket
	suspect  []check // those that have failed, which are tried first
	// broken are those of them that the bare branch passes. Every stack must pass them, or the
	// result that breaks one would be accepted, and all that have it as their own would be blamed.
	broken []check
}

// sift gives the largest stack that it finds to pass, and gives the culprits their trouble.
func sift(stack []*ticket, probe prober, tip string) ([]*ticket, error) {
	s := &sifter{probe: probe, tip: tip}
	for {
		if err := s.grow(stack); !errors.Is(err, errAcceptedTooSoon) {
			return s.accepted, err
		}
		s.accepted, s.suspect = nil, slices.Clone(s.broken)
		for _, t := range stack {
			t.trouble = nil
		}
	}
}

var errAcceptedTooSoon = errors.New("an accepted result breaks a check that it had not been given")

func (s *sifter) try(stack []*ticket) (*failure, error) {
	checks := slices.Clone(s.broken)
	for _, t := range stack {
		for _, c := range t.checks() {
			switch {
			case slices.Contains(checks, c):
			case slices.Contains(s.suspect, c):
				checks = slices.Insert(checks, 0, c)
			default:
				checks = append(checks, c)
			}
		}
	}
	return s.probe(stack, checks)
}

// grow adds to the accepted results what it can of some more.
func (s *sifter) grow(more []*ticket) error {
	if len(more) == 0 {
		return nil
	}
	failed, err := s.try(slices.Concat(s.accepted, more))
	switch {
	case err != nil:
		return err
	case failed == nil:
		s.accepted = append(s.accepted, more...)
		return nil
	case !failed.unfit && !slices.Contains(s.suspect, failed.check):
		s.suspect = append(s.suspect, failed.check)
		if rest, err := s.tryBase(failed, more); err != nil {
			return err
		} else if len(rest) < len(more) {
			return s.grow(rest)
		}
	}
	if len(more) == 1 {
		if !failed.unfit {
			more[0].trouble = failed
		}
		return nil
	}
	if err := s.grow(more[:len(more)/2]); err != nil {
		return err
	}
	return s.grow(more[len(more)/2:])
}

// require has every stack pass a check from now on, the accepted one too.
func (s *sifter) require(c check) error {
	s.broken = append(s.broken, c)
	if len(s.accepted) == 0 {
		return nil
	}
	failed, err := s.probe(s.accepted, []check{c})
	if err == nil && failed != nil {
		return errAcceptedTooSoon
	}
	return err
}

// maxMenders bounds the search for the result that mends a check which the bare branch fails.
const maxMenders = 3

// tryBase deals with a check that fails without any result, as it does if it runs a test that its
// own result adds or mends. It gives the results that are still to be decided.
func (s *sifter) tryBase(failed *failure, more []*ticket) (rest []*ticket, err error) {
	owns := func(t *ticket) bool { return slices.Contains(t.checks(), failed.check) }
	bare, err := s.probe(nil, []check{failed.check})
	if err == nil && bare == nil {
		return more, s.require(failed.check)
	} else if err != nil || slices.ContainsFunc(s.accepted, owns) {
		return more, err
	}
	owners := slices.DeleteFunc(slices.Clone(more), func(t *ticket) bool { return !owns(t) })
	// One that passed on this very commit is known to.
	onTip := slices.DeleteFunc(slices.Clone(owners), func(t *ticket) bool { return t.Work.From != s.tip || !t.run.Clean() })
	others := slices.DeleteFunc(slices.Clone(owners), func(t *ticket) bool { return slices.Contains(onTip, t) })
	for _, t := range slices.Concat(onTip, others)[:min(len(owners), maxMenders)] {
		if still, err := s.try(append(slices.Clip(s.accepted), t)); err != nil {
			return nil, err
		} else if still == nil {
			s.accepted = append(s.accepted, t)
			return slices.DeleteFunc(slices.Clone(more), func(other *ticket) bool { return other == t }), nil
		}
	}
	for _, t := range owners {
		t.trouble = &failure{check: failed.check, ended: bare.ended, output: bare.output, onBase: true}
	}
	s.suspect = s.suspect[:len(s.suspect)-1] // so that its other owners are not blamed either
	return slices.DeleteFunc(slices.Clone(more), owns), nil
}
