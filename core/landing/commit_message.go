package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"errand/core/lazy"
	"errand/core/task"
)

const (
	maxSubject = 72
	// trailer names a commit's run, for people and for git log --grep.
	trailer = "Errand-Run: "
)

var (
	conventional = lazy.Regexp(`^[a-z]+(\([^)]*\))?!?: `)
	// typed tells Conventional Commits from subjects that start with a package's name.
	typed       = lazy.Regexp(`^(feat|fix|chore|docs|refactor|test|build|ci|perf|style|revert)[(!:]`)
	capitalised = lazy.Regexp(`^[A-Z][a-z ]`)
)

// commitMessage prefers the agent's own words: they follow the project's conventions.
func (t *ticket) commitMessage(ctx context.Context) string {
	text := strings.TrimSpace(t.text)
	if text == "" {
		commits := t.repo.Messages(ctx, t.Work)
		for i := range commits {
			commits[i] = withoutSecrets(commits[i])
		}
		text = describeWork(commits, withoutSecrets(cmp.Or(t.run.Title, t.run.Task)))
		text = inStyleOf(t.repo.Subjects(ctx, t.Work.From), text)
	}
	text = strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD"))
	mark := fmt.Sprintf("%s%s #%d", trailer, t.run.Task, t.Run)
	switch last := text[strings.LastIndex(text, "\n")+1:]; {
	case strings.Contains(text, mark):
		return text + "\n"
	case last != text && strings.Contains(last, "-by: "): // trailers stand together
		return text + "\n" + mark + "\n"
	}
	return text + "\n\n" + mark + "\n"
}

// inStyleOf gives a message a type if most of the project's commits have one, as its hook may well demand.
// That is the one type which sets off no release.
func inStyleOf(subjects []string, text string) string {
	untyped := slices.DeleteFunc(slices.Clone(subjects), typed().MatchString)
	if conventional().MatchString(text) || 2*len(untyped) >= len(subjects) {
		return text
	}
	subject, body, _ := strings.Cut(text, "\n")
	return "chore: " + strings.TrimSuffix(capitalised().ReplaceAllStringFunc(subject, strings.ToLower), ".") + "\n" + body
}

func describeWork(commits []string, title string) string {
	if len(commits) == 1 {
		return commits[0]
	}
	subject := task.Shorten(task.OneLine(title), maxSubject)
	var list strings.Builder
	for i, text := range commits {
		first, _, _ := strings.Cut(text, "\n")
		if i == 0 && conventional().MatchString(first) {
			subject = first
		} else {
			list.WriteString("- " + first + "\n")
		}
	}
	return subject + "\n\n" + list.String()
}
