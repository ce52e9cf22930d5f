package task

import "slices"

// What becomes of a result that is verified and has no warning.
const (
	LandReview = "review"
	LandMerge  = "merge"
	LandPR     = "pr"
)

// LandsUnasked is true if a resolved definition's results do not wait for the user.
func (s *Spec) LandsUnasked() bool { return s.Land == LandMerge || s.Land == LandPR }

// Outranks is true if code that another resolved definition's agent wrote would reach more under this one.
func (s *Spec) Outranks(other *Spec) bool {
	if !other.IsAgent() {
		return false // the user's own command made that code
	}
	for name, value := range s.Env {
		if theirs, has := other.Env[name]; !has || theirs != value {
			return true
		}
	}
	if other.Access == Full {
		return false
	}
	return !s.IsAgent() || s.Access == Full || Value(s.Network) && !Value(other.Network) || Value(s.TrustFolder) && !Value(other.TrustFolder) ||
		s.CLI != nil && (other.CLI == nil || *s.CLI != *other.CLI) ||
		slices.ContainsFunc(s.Allow, func(entry string) bool { return !slices.Contains(other.Allow, entry) })
}
