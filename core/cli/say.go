package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
)

// say writes a line of the result. Its arguments are as for words.
func (c *cli) say(code message.Code, args ...any) { c.line(c.words(code, args...)) }

// line writes text that is clean already. An error in writing shows when the output is flushed.
func (c *cli) line(text string) { _, _ = c.out.WriteString(text + "\n") }

// note writes what is not part of the result, to standard error.
func (c *cli) note(code message.Code, args ...any) {
	_ = c.out.Flush()
	_, _ = fmt.Fprintln(c.stderr, cleanText(c.language().Say(code, args...)))
}

// attended is true if there is a person at a terminal, who can be asked.
func (c *cli) attended() (bool, error) {
	if c.screen.terminal && c.inApp {
		return false, c.needCaller()
	}
	return c.screen.terminal && isTerminal(os.Stdin), nil
}

// confirm asks the person at the terminal. A script is not asked.
func (c *cli) confirm(code message.Code, args ...any) error {
	if attended, err := c.attended(); !attended {
		return err
	}
	_ = c.out.Flush()
	fmt.Fprintf(os.Stderr, "%s [y/N] ", c.words(code, args...))
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "y", "yes", "是":
		return nil
	}
	c.note("cli.unchanged")
	return exitStatus(exitFailed)
}

// words fills a pattern. Text and phrases among the arguments are made safe for one line of a
// terminal, and a cell gets its colour too.
func (c *cli) words(code message.Code, args ...any) string {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			safe[i] = cleanLine(arg)
		case message.Phrase:
			safe[i] = cleanLine(c.in(arg))
		case cell:
			safe[i] = c.screen.paint(arg.tint, cleanLine(arg.text))
		default:
			safe[i] = arg
		}
	}
	return c.language().Say(code, safe...)
}

// in words a phrase from the app. It may quote a job, so it still has to be cleaned; a table does that.
func (c *cli) in(p message.Phrase) string { return p.In(c.language()) }

// sentences puts worded sentences in a row, as the language does.
func (c *cli) sentences(texts ...string) string {
	parts := make([]message.Phrase, len(texts))
	for i, text := range texts {
		parts[i] = message.Plain(text)
	}
	return c.in(message.Sentences(parts...))
}

// recurring is words for what a long list says in row after row, with one argument at most.
func (c *cli) recurring(code message.Code, arg string) string {
	text, known := c.worded[[2]string{code, arg}]
	if !known {
		if text = c.words(code, arg); c.worded == nil {
			c.worded = map[[2]string]string{}
		}
		c.worded[[2]string{code, arg}] = text
	}
	return text
}

// named words a value of the app's, such as a level. One that the table lacks keeps its name.
func (c *cli) named(prefix message.Code, name string) string {
	if text := c.words(prefix + name); text != prefix+name {
		return text
	}
	return name
}

// voice is what an invocation remembers about how to speak.
type voice struct {
	spoken message.Language
	worded map[[2]string]string
}

// language is that of the app's setting, which comes with every reply, or else the locale's.
func (c *cli) language() message.Language {
	if c.json {
		return message.English
	}
	if c.spoken == "" {
		c.spoken = host.LanguageIn(c.languageSetting(), c.getenv)
	}
	return c.spoken
}

func (c *cli) languageSetting() string {
	if c.client == nil && c.connect() != nil {
		return ""
	}
	if c.client.Version() == "" { // there is something to say before any reply, such as a mistake in the command
		ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
		defer cancel()
		_ = c.client.Call(ctx, ops.SettingsGet.Name, ops.None{}, nil)
	}
	return c.client.Language()
}

func (c *cli) noteWarnings(warnings []message.Phrase) {
	for _, warning := range warnings {
		c.note("cli.warning", warning)
	}
}

func (c *cli) noteAll(notes []message.Phrase) {
	for _, note := range notes {
		c.note("cli.note", note)
	}
}

// write passes text on unchanged to a file or a pipe, and cleaned to a terminal.
func (c *cli) write(text string) {
	if c.screen.terminal {
		text = cleanText(text)
	}
	_, _ = c.out.WriteString(text)
}
