package checkpoint

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
)

// merger carries a change over to an entry that the user may have changed since.
type merger struct {
	scratch scratch
	vault   *vault
}

// carry gives what is to replace now, or false if the change and the user's overlap.
func (m merger) carry(ctx context.Context, c change, now entry) (result entry, ok bool, err error) {
	if c.From.Kind != c.To.Kind || now.Kind != c.From.Kind {
		if now.sameContent(c.To) {
			return now, true, nil
		}
		return c.To, now.sameContent(c.From), nil
	}
	// Content and mode are carried over apart.
	switch {
	case now.sameContent(c.To) || c.From.sameContent(c.To):
		result = now
	case now.sameContent(c.From):
		result = c.To
	case now.Kind != file || !now.held() || !c.From.held() || !c.To.held():
		return now, false, nil
	default:
		if result, ok, err = m.lines(ctx, now, c.From, c.To); !ok {
			return now, false, err
		}
	}
	if result.Perm = now.Perm; now.Perm == c.From.Perm {
		result.Perm = c.To.Perm
	}
	return result, true, nil
}

// lines merges text that was edited in different places.
func (m merger) lines(ctx context.Context, now, from, to entry) (entry, bool, error) {
	for name, e := range map[string]entry{"now": now, "from": from, "to": to} {
		data, err := m.vault.get(e)
		if err == nil {
			err = os.WriteFile(m.scratch.path(name), data, 0o600)
		}
		if err != nil {
			return now, false, err
		}
	}
	var merged strings.Builder
	_, err := m.scratch.Stream(ctx, nil, &merged, "merge-file", "--stdout", "now", "from", "to")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return now, false, nil // the edits overlap, or the file is binary
	} else if err != nil {
		return now, false, err
	}
	return m.vault.put(entry{Kind: file, Ignored: to.Ignored}, []byte(merged.String())), true, nil
}
