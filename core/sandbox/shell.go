package sandbox

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"errand/core/host"
	"errand/core/message"
	"errand/core/task"
)

// Shell runs the commands of a CLI that has no sandbox of its own. The CLI is made to pass each
// line to this program, which reads Shell from a file.
type Shell struct {
	Folder   string
	Confine  []string
	Inner    map[string]string
	Withheld []string
	Commands []string // that are granted, and so run outside
	Path     string   // on which those are found

	file string
}

// Shell is for a machine on which a sandbox is Available.
func (s *Sandbox) Shell(ctx context.Context) (*Shell, error) {
	sh := &Shell{
		Folder: s.Folder, Confine: s.Confine(ctx), Inner: map[string]string{"PATH": host.Getenv(s.InnerEnv(), "PATH")}, Withheld: s.Withheld,
		Commands: s.Commands, Path: host.Getenv(s.OuterEnv(), "PATH"), file: private(s.Cache, "shell.json"),
	}
	maps.Copy(sh.Inner, s.Inner)
	data, _ := json.Marshal(sh) // only text and lists of it
	if err := os.WriteFile(sh.file, data, 0o600); err != nil {
		return nil, message.Error("sandbox.cache-not-ready", err)
	}
	return sh, nil
}

// Line is the start of a shell line that takes the command as one more word.
func (sh *Shell) Line() string { return quoteAll(helper("shell", sh.file)) }

// granted gives the words of a line that is one granted command and nothing else.
func (sh *Shell) granted(line string) []string {
	words, err := task.SplitWords(line)
	if err != nil || !slices.ContainsFunc(sh.Commands, func(prefix string) bool {
		start, _ := task.SplitWords(prefix)
		return len(start) > 0 && len(words) >= len(start) && slices.Equal(words[:len(start)], start)
	}) {
		return nil
	}
	if file, err := syntax.NewParser().Parse(strings.NewReader(line), ""); err != nil || len(file.Stmts) != 1 {
		return nil
	}
	return words
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Quote makes one word of any text, for a shell or for git.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
