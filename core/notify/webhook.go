package notify

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"errand/core/host"
	"errand/core/store"
	"errand/core/task"
)

const (
	callLimit = 10 * time.Second
	keySecret = "webhook-secret"
)

// retryDelays are the waits after each failed call. Together they cover about a day.
var retryDelays = [...]time.Duration{
	time.Second, 5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute,
	30 * time.Minute, 2 * time.Hour, 6 * time.Hour, 15 * time.Hour,
}

func loadSecret(s *store.Store) (secret string, err error) {
	err = s.Update(func(tx *store.Tx) error {
		if err := tx.Load(keySecret, &secret); err != nil || secret != "" {
			return err
		}
		key := make([]byte, 32)
		_, _ = rand.Read(key) // documented never to fail
		secret = "whsec_" + base64.StdEncoding.EncodeToString(key)
		tx.Save(keySecret, secret)
		return nil
	})
	return secret, err
}

// deliver makes one call and records how it went.
func (o *Outbox) deliver(ctx context.Context, m *store.Message) {
	status, err := o.call(ctx, m)
	if ctx.Err() != nil {
		return
	}
	m.Result, m.LastAt, m.NextAt = fmt.Sprint(status, " ", http.StatusText(status)), task.At(o.engine.Now()), 0
	if cause, ok := errors.AsType[*url.Error](err); ok {
		err = cause.Err // without the URL, which may hold a secret
	}
	if err != nil {
		m.Result = err.Error()
	}
	switch m.Attempts++; {
	case status/100 == 2:
		m.State = "delivered"
	case status == http.StatusGone || m.Attempts > len(retryDelays):
		m.State = "failed"
	default:
		m.NextAt = m.LastAt.Add(retryDelays[m.Attempts-1])
	}
	if err := o.engine.Store.Update(func(tx *store.Tx) error {
		// Each call to a dead receiver may take callLimit. One by one, its backlog would only grow.
		if tx.SaveDelivery(m); status == 0 {
			tx.ShareFailure(m, retryDelays[:])
		}
		return nil
	}); err != nil {
		slog.Error("cannot record a webhook's delivery", "cause", err)
		select { // it still counts as due, and must not be sent again in a loop
		case <-ctx.Done():
		case <-time.After(longestNap):
		}
	}
	o.engine.Changed.Tick()
}

func (o *Outbox) call(ctx context.Context, m *store.Message) (status int, err error) {
	signer, err := webhooks.NewWebhook(o.secret)
	if err != nil {
		return 0, err
	}
	// The same on each retry, so that a receiver can drop repeats.
	id := fmt.Sprintf("msg_%.16x", sha256.Sum256([]byte(m.Body)))
	now := time.Now()
	signature, err := signer.Sign(id, now, []byte(m.Body))
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.URL, strings.NewReader(m.Body))
	if err != nil {
		return 0, err
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Errand/"+host.Version)
	request.Header.Set(webhooks.HeaderWebhookID, id)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signature)
	client := http.Client{Timeout: callLimit, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	_ = response.Body.Close()
	return response.StatusCode, nil
}
