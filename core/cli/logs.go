package cli

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

type logOptions struct {
	follow, raw, transcript bool
	tail                    int // lines, or -1 for all
}

var _ = register(onRuns, 60, (*cli).logs)

func (c *cli) logs() *cobra.Command {
	var ref ops.RunRef
	var options logOptions
	cmd := &cobra.Command{
		Use: "logs NAME", Aliases: []string{"log"}, Short: "Show a run's output", SuggestFor: []string{"tail", "output"},
		Long: `Show the output of the task's live or latest run. A pipe gets the text as it was printed.
On a terminal, an agent's run is shown as a transcript, and control characters are made harmless.
With --json each line is one object: a piece of output, or an event of the transcript.`,
		Example: `  errand logs -f nightly
  errand logs backup --tail 20
  errand logs nightly --transcript | less`,
	}
	cmd.Flags().BoolVarP(&options.follow, "follow", "f", false, "keep showing it until the run ends")
	cmd.Flags().IntVarP(&options.tail, "tail", "n", 0, "start with the last `N` lines of the output")
	cmd.Flags().BoolVar(&options.raw, "raw", false, "what the process printed, unchanged, also on a terminal")
	cmd.Flags().BoolVar(&options.transcript, "transcript", false, "the agent's messages and tool calls, and Errand's steps")
	cmd.MarkFlagsMutuallyExclusive("raw", "transcript")
	cmd.MarkFlagsMutuallyExclusive("tail", "transcript")
	declareRun(cmd, &ref.Run)
	return c.onTask(cmd, func(args []string) error {
		if ref.Name = args[0]; !cmd.Flags().Changed("tail") {
			options.tail = -1
		}
		return c.showOutput(ref, options)
	})
}

func (c *cli) showOutput(ref ops.RunRef, options logOptions) error {
	if c.screen.terminal && !c.json && !options.raw && options.tail < 0 && !options.transcript {
		run, err := call(c, ops.RunGet, ref)
		if err != nil {
			return err
		}
		ref.Run, options.transcript = run.ID, run.Agent != ""
		if run.Spec == nil { // it has not started
			t, _ := call(c, ops.TaskGet, ops.Name{Name: run.Task})
			options.transcript = t.IsAgent()
			c.note("common.plain", message.Sentences(message.New("cli.not-started"), run.Says()))
		}
	}
	if options.transcript {
		return c.showTranscript(ops.TranscriptQuery{RunRef: ref}, options.follow)
	}
	return c.showLog(ops.LogQuery{RunRef: ref}, options)
}

func (c *cli) showLog(query ops.LogQuery, options logOptions) error {
	var size int64 // when first asked; without follow, a job that keeps printing is not chased
	for lines := options.tail; ; lines = -1 {
		chunk, printed, err := c.readLines(query, lines)
		if err != nil {
			return err
		}
		size = cmp.Or(size, chunk.Size)
		last := chunk.Ended || !options.follow && (lines >= 0 || chunk.Next >= size || chunk.Text == "")
		switch {
		case c.json && (chunk.Text != "" || last):
			err = c.print(chunk, nil)
		case c.screen.terminal && !options.raw:
			c.writeLive(chunk.Text)
		case !c.json:
			_, _ = c.out.WriteString(printed)
		}
		if err = cmp.Or(err, c.out.Flush()); err != nil || last {
			return err
		}
		query = ops.LogQuery{RunRef: ops.RunRef{Run: chunk.Run}, Offset: chunk.Next, Wait: options.follow}
	}
}

// readLines gives the chunk that a query asks for or, unless lines is negative, one with the log's last lines.
func (c *cli) readLines(query ops.LogQuery, lines int) (chunk ops.LogChunk, printed string, err error) {
	if lines < 0 {
		return c.readChunk(query)
	}
	query.Offset, query.Limit = -ops.LargestChunk, ops.LargestChunk
	chunk, end, err := c.readChunk(query)
	if printed = lastLines(end, lines); err == nil && chunk.Offset > 0 && printed == end { // they begin earlier
		query.Run, query.Offset, printed, err = chunk.Run, 0, "", c.needCaller() // the app should not hold so much
		for size := chunk.Next; err == nil && query.Offset < size && end != ""; query.Offset = chunk.Next {
			chunk, end, err = c.readChunk(query)
			printed = lastLines(printed+end, lines)
		}
	}
	chunk.Text, chunk.Raw = ops.Carry(printed)
	return chunk, printed, err
}

func (c *cli) readChunk(query ops.LogQuery) (chunk ops.LogChunk, printed string, err error) {
	if chunk, err = persist(c, ops.RunLog, query); err == nil {
		printed, err = ops.Exact(chunk.Text, chunk.Raw)
	}
	return chunk, printed, err
}

// writeLive cleans output for a terminal, but lets a progress bar redraw its own line.
func (c *cli) writeLive(text string) {
	parts := strings.Split(strings.ReplaceAll(text, ansi.EraseLineRight, ""), "\r")
	for i := range parts {
		parts[i] = cleanText(parts[i])
	}
	_, _ = c.out.WriteString(strings.Join(parts, "\r"))
}

func lastLines(text string, n int) string {
	start := len(text)
	for ; n > 0 && start > 0; n-- {
		start = strings.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:]
}

func (c *cli) showTranscript(query ops.TranscriptQuery, follow bool) error {
	for {
		batch, err := persist(c, ops.RunTranscript, query)
		for _, event := range batch.Events {
			err = cmp.Or(err, c.print(event, func() { c.sayEvent(event) }))
		}
		if err = cmp.Or(err, c.out.Flush()); err != nil || batch.Ended || !follow && len(batch.Events) == 0 {
			return err
		}
		query = ops.TranscriptQuery{RunRef: ops.RunRef{Run: batch.Run}, Cursor: batch.Cursor, Wait: follow}
	}
}

// sayEvent gives an agent's words whole, and its tool calls in a line each.
func (c *cli) sayEvent(event task.Event) {
	label, shade := c.named("listing.event-", event.Kind), dim
	words := c.in(event.Phrase.Or(event.Text))
	switch event.Kind {
	case "message":
		c.line(strings.TrimRight(cleanText(words), "\n"))
		return
	case "reply":
		c.line(c.screen.paint(bold, c.words("steering.you")+":") + " " + strings.TrimRight(cleanText(words), "\n"))
		return
	case "tool":
		label, shade = "> "+event.Tool, cyan
	case "result":
		if label = " "; event.Failed {
			label, shade = "  "+c.words("state.brief-failed"), red
		}
	case "denied":
		label, shade = joined(" ", label, event.Tool), red
	case "step":
		label, shade = "errand: "+c.named("listing.step-", event.Step), yellow
	}
	line := cleanLine(words)
	if label = cleanLine(label); event.Kind == "tool" || event.Kind == "result" {
		line = c.screen.paint(dim, clip(line, max(narrowest, cmp.Or(c.screen.columns, 200)-ansi.StringWidth(label)-1)))
	}
	c.line(c.screen.paint(shade, label) + " " + line)
}
