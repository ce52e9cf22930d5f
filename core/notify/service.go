package notify

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"errand/core/message"
	"errand/core/receiver"
)

// A service that asks for a pause no longer than this gets it, and the same message again.
// Left to the outbox, each pause would use up a try of everything in a burst.
const longestPause = time.Minute

// callService posts to ntfy, Slack, Discord or Telegram.
func callService(ctx context.Context, to receiver.Receiver, m receiver.Message) Receipt {
	p := to.Post(m)
	receipt, pause := callOnce(ctx, to, p)
	if pause > 0 && pause <= longestPause {
		rest(ctx, pause)
		receipt, _ = callOnce(ctx, to, p)
	}
	return receipt
}

func callOnce(ctx context.Context, to receiver.Receiver, p receiver.Post) (_ Receipt, pause time.Duration) {
	response, err := post(ctx, to.URL.String(), p.Body, p.Header)
	if err != nil {
		return Receipt{Unanswered, quote(to.Scrub(err.Error()))}, 0
	}
	defer response.Body.Close()
	status := response.StatusCode
	isPage := strings.HasPrefix(response.Header.Get("Content-Type"), "text/html")
	switch {
	case status/100 == 2 && isPage: // as on a network that wants a sign-in first
		return Receipt{Unanswered, message.New("channel.web-page")}, 0
	case status/100 == 2:
		return Receipt{Delivered, message.Plain(statusLine(status))}, 0
	}
	var said []byte
	if !isPage {
		said, _ = io.ReadAll(io.LimitReader(response.Body, 16<<10)) // the status will do without it
	}
	receipt := Receipt{Refused, quote(statusLine(status) + " " + to.Scrub(string(said)))}
	if status == http.StatusTooManyRequests {
		seconds, _ := strconv.ParseFloat(response.Header.Get("Retry-After"), 64)
		receipt.Status, pause = Unanswered, time.Duration(seconds*float64(time.Second))
	}
	return receipt, pause
}
