package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// blobSizes gives the size of each blob, by the id that was asked for.
func (g Git) blobSizes(ctx context.Context, ids []string) (map[string]int64, error) {
	sizes := map[string]int64{}
	if len(ids) == 0 {
		return sizes, nil
	}
	out, err := g.Feed(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return nil, err
	}
	for i, line := range strings.SplitN(out, "\n", len(ids)) {
		if sizes[ids[i]], err = strconv.ParseInt(line, 10, 64); err != nil {
			return nil, &Error{Stderr: line, Err: err}
		}
	}
	return sizes, nil
}

// blobStarts gives up to limit bytes of each blob, through one process.
func (g Git) blobStarts(ctx context.Context, ids []string, limit int64) (map[string]string, error) {
	texts := map[string]string{}
	if len(ids) == 0 {
		return texts, nil
	}
	err := g.Read(ctx, strings.NewReader(strings.Join(ids, "\n")+"\n"), func(out *bufio.Reader) error {
		for _, id := range ids {
			var size int64
			if _, err := fmt.Fscanln(out, &size); err != nil {
				return err
			}
			text := make([]byte, min(size, limit))
			if _, err := io.ReadFull(out, text); err != nil {
				return err
			}
			texts[id] = string(text)
			if _, err := out.Discard(int(size) - len(text) + 1); err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--batch=%(objectsize)", "--buffer")
	return texts, err
}
