package cli

import (
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"errand/core/item"
	"errand/core/task"
)

// declareInput adds --input. The function gives its item, or nil without the flag.
func (c *cli) declareInput(cmd *cobra.Command) func() (*string, error) {
	text := cmd.Flags().String("input", "", "hand the run `TEXT` as its item, and as a prompt's $ARGUMENTS; - reads standard input")
	return func() (*string, error) {
		if !cmd.Flags().Changed("input") {
			return nil, nil
		}
		if *text == "-" {
			// A little more than the limit is enough to be refused, and leaves room for a line ending.
			data, err := c.readStdin(2 * item.MaxBytes)
			if *text = string(data); err != nil {
				return nil, err
			}
		}
		_, err := item.Given(*text) // here too, since JSON would quietly mend what is not text
		return text, err
	}
}

// checkText refuses what JSON would quietly change on its way to the app.
func checkText(field string, texts []string) error {
	if !utf8.ValidString(strings.Join(texts, " ")) {
		return task.RefuseField(field, "usage.not-utf8")
	}
	return nil
}

// readStdin reads up to so many bytes of text.
func (c *cli) readStdin(most int64) ([]byte, error) {
	if err := c.needCaller(); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)), most))
}

// readInput reads a prompt or a reply from standard input.
func (c *cli) readInput(field string) (string, error) {
	data, err := c.readStdin(task.MaxPromptBytes + 1)
	if len(data) > task.MaxPromptBytes {
		return "", task.RefuseField(field, "usage.input-too-large", task.MaxPromptBytes>>20)
	}
	return strings.TrimRight(string(data), " \t\r\n"), errors.Join(err, checkText(field, []string{string(data)}))
}
