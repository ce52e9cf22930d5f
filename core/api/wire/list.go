package wire

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"sync"

	fastjson "github.com/segmentio/encoding/json"

	"errand/core/ops"
)

// List is a JSON object that lists every task. Only a few pages of it are in memory at a time.
type List struct {
	Beside map[string]any // the object's other members
	Name   string
	Pages  []ops.HistoryPage
	// Show gives a task's entry, which is written as Long is. It is called on several pages at once.
	Show func(*ops.History) any
}

// mostAtOnce leaves one of the database's readers to others.
const mostAtOnce = 3

type encoded struct {
	text *[]byte
	err  error
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Encode writes nothing before the first page has been read.
func (l List) Encode(w io.Writer) error {
	head := []byte{'{'}
	if len(l.Beside) > 0 {
		var err error
		if head, err = fastjson.Marshal(l.Beside); err != nil {
			return err
		}
		head[len(head)-1] = ','
	}
	head = fmt.Appendf(head, "%q:[", l.Name)
	if len(l.Pages) > mostAtOnce {
		// The app's heap is so small that it would be collected for each page. This is never touched, and only spaces that out.
		defer runtime.KeepAlive(make([]byte, 12<<20))
	}
	var ahead []chan encoded
	for waiting := l.Pages; len(waiting)+len(ahead) > 0; ahead = ahead[1:] {
		for ; len(waiting) > 0 && len(ahead) < min(runtime.GOMAXPROCS(0)+1, mostAtOnce); waiting = waiting[1:] {
			done := make(chan encoded, 1)
			ahead = append(ahead, done)
			go l.encode(waiting[0], done)
		}
		page := <-ahead[0]
		if page.err != nil {
			return page.err
		}
		text := *page.text
		if len(text) == 0 {
			continue
		} else if head != nil {
			text, head = append(head, text[1:]...), nil
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
		buffers.Put(page.text)
	}
	_, err := w.Write(append(head, "]}"...))
	return err
}

// encode puts a comma before each entry.
func (l List) encode(read ops.HistoryPage, done chan<- encoded) {
	page := encoded{text: buffers.Get().(*[]byte)}
	defer func() {
		if cause := recover(); cause != nil { // the server would catch it only on the request's own goroutine
			page.err = fmt.Errorf("%v", cause)
		}
		done <- page
	}()
	*page.text = (*page.text)[:0]
	var histories []ops.History
	histories, page.err = read()
	for i := 0; i < len(histories) && page.err == nil; i++ {
		*page.text, page.err = fastjson.Append(append(*page.text, ','), l.Show(&histories[i]), fastjson.EscapeHTML|fastjson.SortMapKeys)
	}
}

// send cuts the connection if the list fails halfway, so that a part is never taken for the whole.
func (l List) send(w http.ResponseWriter) error {
	out := &noting{Writer: w}
	err := l.Encode(out)
	if err == nil {
		_, _ = io.WriteString(w, "\n") // a caller that has gone cannot be told
	} else if out.wrote {
		panic(http.ErrAbortHandler)
	}
	return err
}

type noting struct {
	io.Writer
	wrote bool
}

func (n *noting) Write(data []byte) (int, error) {
	n.wrote = true
	return n.Writer.Write(data)
}
