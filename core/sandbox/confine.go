package sandbox

import (
	"context"
	"runtime"
	"slices"
)

// Confine gives the start of a command line that runs a program under the policy, once inside the view.
func (p Policy) Confine(ctx context.Context, v View, env []string) ([]string, *Lack) {
	program, lack := Confiner(ctx, env)
	switch {
	case lack != nil:
		return nil, lack
	case runtime.GOOS == "darwin":
		return []string{program, "-p", seatbeltProfile(p)}, nil
	default:
		return slices.Concat([]string{program}, bubblewrapFlags(p, v), []string{"--"}), nil
	}
}
